/** Shows the pool, runs the clock of LIVE and PLAY, and turns clicks and keys into actions. */
import type { Action, Engine, Frame, ViewUpdate } from "../../engine";
import { byId, hasKeyboard, reducedMotion } from "../dom";
import type { Session } from "../session";
import { type Show, firstShow } from "../shows";
import { commandCode } from "../transcript";
import { Charts } from "./charts";
import { Controls } from "./controls";
import { Scene } from "./scene";
import { type Deed, ServerMenu } from "./server_menu";

const CALM_FRAME_MS = 200;
const USUAL_HINT = "Click a server to break it, or drag the time line to go back.";
const KEYS_HINT = "Click a server to break it. Keys: h hangs, c crashes, Space pauses, : types a command, q leaves.";

/** As in a terminal. */
const keys: Record<string, Action> = {
    " ": "pause", ".": "step", ArrowLeft: "back", ArrowRight: "on", "<": "slower", ">": "faster",
    a: "add", "+": "more", "=": "more", "-": "less", p: "policy",
    c: "crash", h: "hang", s: "slow", e: "errors", d: "drain",
};

/** Whether the pool is more than the three plain servers that a shell starts with, and so is worth
 * keeping. Those have no workers, so they would show no queues. */
function isSetUp({ servers, settings, policy }: Frame): boolean {
    return servers.length !== 3 || settings !== policy ||
        servers.some((server) => server.workers !== null || server.capacity !== null || server.name);
}

/** Any part of the pool may be the answer to a question about a figure, even its size. */
function veiled(frame: Frame): Frame {
    return { ...frame, servers: [], serverCount: 0, open: 0, backingOff: 0, queued: 0, panics: false, verdict: null };
}

export class Stage {
    private readonly root = byId("stage");
    private readonly scene: Scene;
    private readonly controls: Controls;
    private readonly charts = new Charts();
    private isTicking = false;
    private notice = "";
    private wasOpenedFromStage = false;

    constructor(private readonly session: Session, private frame: Frame) {
        const menu = new ServerMenu((deed, index) => this.perform(deed, index), (index) => this.scene.cards.focus(index));
        this.scene = new Scene(frame, (index) => {
            const server = this.frame.servers[index];
            const box = this.scene.boxOf(index);
            if (server && box) menu.open(server, index, box);
        });
        this.controls = new Controls((call) => this.apply(call), session.engine.about.policies,
            (name) => this.setPolicy(name));

        const clicks: Record<string, () => unknown> = {
            start: () => (isSetUp(this.frame) ? session.run("LIVE") : this.begin(firstShow)),
            play: () => session.run("PLAY"),
            add: () => this.perform({ label: "", action: "add", command: "ADD" }),
            pause: () => this.act("pause"),
            step: () => this.act("step"),
            leave: () => session.leave(),
        };
        for (const [id, click] of Object.entries(clicks)) byId(id).addEventListener("click", click);
        this.root.addEventListener("keydown", (event) => this.take(event) && event.preventDefault());
        session.observe({
            placed: (placement) => this.scene.send(placement),
            settled: async () => this.show(await session.engine.pool()),
        });
        this.show(frame);
    }

    async begin({ lines, hint }: Show): Promise<void> {
        await this.session.runAfresh(["SET defaults", "RULES restart", ...lines].join("\n"));
        this.caption(hint);
        this.root.focus();
    }

    private get isView(): boolean {
        return this.session.state.mode === "view";
    }

    private get runs(): boolean {
        return this.isView && !this.frame.isPaused && !this.frame.hasEnded;
    }

    /** The other kinds of question are about what comes next, which is worked out from the pool. */
    private get isAskedAbout(): boolean {
        const kind = this.session.state.question?.kind;
        return kind === "number" || kind === "choice";
    }

    private async setPolicy(name: string): Promise<void> {
        const command = `SET policy=${name}`;
        await this.session.run(command);
        if (this.isView && this.frame.policy === name) this.credit(command);
    }

    private perform({ action, command }: Deed, server?: number): void {
        void (this.isView ? this.act(action, server) : this.session.run(command));
    }

    private async act(action: Action, server?: number): Promise<void> {
        if (action === "pause" && this.frame.hasEnded) {
            await this.apply((engine) => engine.seek(this.frame.start));
            if (!this.frame.isPaused) return;
        }
        await this.apply((engine) => engine.act(action, server));
    }

    /** Whether the key was the stage's. A control keeps the keys that are its own. */
    private take({ key, target, ctrlKey, altKey, metaKey }: KeyboardEvent): boolean {
        const isOwn = target instanceof HTMLSelectElement || (target instanceof HTMLButtonElement && key === " ") ||
            (target instanceof HTMLInputElement && target.id !== "time" && key.startsWith("Arrow"));
        if (!this.isView || isOwn || ctrlKey || altKey || metaKey) return false;
        const action = keys[key];
        const server = Math.max(this.scene.cards.focused, 0);
        if (action) void this.act(action, server);
        else if (key === "q") void this.session.leave();
        else if (key === "Enter" && target === this.root && this.frame.hasEnded) void this.session.leave();
        else if (key === ":") byId("prompt").focus();
        else if (target === this.root && (key === "ArrowDown" || key === "ArrowUp")) this.scene.cards.focus(0);
        else return false;
        return true;
    }

    private async apply(call: (engine: Engine) => Promise<ViewUpdate>): Promise<void> {
        if (this.session.isBusy) return;
        const { frame, command } = await call(this.session.engine);
        this.show(frame);
        if (command === null) return;
        this.credit(command);
        this.session.transcript.begin(command);
    }

    private credit(command: string): void {
        this.caption("That is the command ", commandCode(command));
        this.controls.mark(this.frame.now, command);
    }

    private caption(...parts: (Node | string)[]): void {
        byId("caption").textContent = "";
        byId("caption").append(...parts);
    }

    private show(frame: Frame): void {
        const { isView, root } = this;
        this.frame = frame;
        if (isView !== root.classList.contains("viewing")) {
            const hadFocus = root.contains(document.activeElement);
            root.classList.toggle("viewing", isView);
            this.controls.dropMarksAfter(-Infinity);
            this.caption(hasKeyboard.matches ? KEYS_HINT : USUAL_HINT);
            this.session.transcript.reveal(); /* on a phone, its room has changed */
            this.passFocus(hadFocus);
        }
        root.classList.toggle("teaching", this.session.state.inLesson);
        const shown = this.isAskedAbout ? veiled(frame) : frame;
        byId("veil").hidden = !this.isAskedAbout;
        this.scene.show(shown);
        this.controls.showHead(shown, isView);
        if (!isView) return this.invite(frame);
        this.controls.show(frame);
        this.charts.show(frame);
        if (frame.notice && frame.notice !== this.notice) this.caption(frame.notice);
        this.notice = frame.notice;
        if (this.runs && !this.isTicking) void this.tickOn();
    }

    /** A view takes the keys when it opens, unless a line is being typed, and gives them back. */
    private passFocus(hadFocus: boolean): void {
        const prompt = byId("prompt", HTMLTextAreaElement);
        if (this.isView) {
            this.wasOpenedFromStage = hadFocus;
            if (document.activeElement !== prompt || !prompt.value) this.root.focus();
        } else if (hadFocus) {
            (this.wasOpenedFromStage || !hasKeyboard.matches ? byId("start") : prompt).focus();
        }
    }

    private invite(frame: Frame): void {
        byId("play").hidden = frame.now === 0 && frame.open === 0;
        byId("promise").textContent = isSetUp(frame)
            ? "That runs LIVE on this pool. The Watch menu has fresh ones."
            : "Watch requests find their servers, then break one.";
    }

    /** One tick is under way at a time, so a slow machine gets fewer frames and no backlog. */
    private async tickOn(): Promise<void> {
        this.isTicking = true;
        try {
            for (let last = performance.now(); this.runs;) {
                const now = await new Promise<number>((resolve) => requestAnimationFrame(resolve));
                const elapsed = Math.max(now - last, 0);
                if (reducedMotion.matches && elapsed < CALM_FRAME_MS) continue;
                last = now;
                if (!this.controls.holdsClock) await this.apply((engine) => engine.tick(elapsed / 1000));
            }
        } finally {
            this.isTicking = false;
        }
    }
}
