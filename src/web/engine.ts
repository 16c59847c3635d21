/** The shell, as the page sees it. It runs in a worker. Calls are answered in the order in which
 * they were made.
 *
 * A page that is opened as a file can share no memory with a worker, so it cannot ask a busy one to
 * stop. Instead the worker sends a snapshot of itself after each run. To stop it, or when it has
 * run out of memory, the engine ends it and gives the last snapshot to another. */
import { message } from "./letters";
import type { Method, Order, Report } from "./letters";
import type {
    About, Action, Completions, Frame, Item, Outcome, State, ViewUpdate,
} from "./protocol";
import type { Session, Snapshot } from "./session";

export * from "./protocol";

export interface Listener {
    item?: (item: Item) => void;
    /** During long work: the share that is done, or null if that is not known. */
    progress?: (share: number | null) => void;
}

type Values<M extends Method> = Parameters<Session[M]>;
type Answer<M extends Method> = ReturnType<Session[M]>;

/** An order has not come to its end. */
class Halt extends Error {}

const stopped = "stopped";

/** The bundler puts these in the page. */
function bundled(id: string): string {
    return document.getElementById(id)?.textContent ?? "";
}

function explain(halt: Halt): Item {
    const after = "everything is as it was before this input";
    if (halt.message === stopped) {
        return message("note", `stopped; ${after}`);
    }
    return message("error", /OOM|memory|allocation/i.test(halt.message) && !/bounds/.test(halt.message)
        ? `out of memory, as a page has 1 GB at most; ${after}`
        : `lbsh has failed, by a fault of its own; ${after}`);
}

export class Engine {
    about!: About;
    /** As of the last answer. */
    state!: State;

    private readonly source =
        URL.createObjectURL(new Blob([bundled("lbsh-worker")], { type: "text/javascript" }));
    private worker = new Worker(this.source);
    private snapshot: Snapshot | null = null;
    private last: Promise<unknown> = Promise.resolve();
    /** Set while an order that can be stopped is under way. */
    private halt: ((cause: string) => void) | null = null;

    private constructor() {}

    static async start(): Promise<Engine> {
        const engine = new Engine();
        const examples = JSON.parse(bundled("lbsh-examples")) as About["examples"];
        engine.about = { ...await engine.order("open", []), examples };
        await Promise.all(examples.map(({ name, text }) =>
            engine.inTurn(() => engine.order("putFile", [name, new TextEncoder().encode(text)]))));
        engine.state = await engine.order("state", [], { keepsAfter: true });
        return engine;
    }

    /** One line or many, or the answer to a question. In a view it is a command on the scenario as
     * it stands there. Afterwards the mode tells whether a view is on. */
    run(text: string, listener: Listener = {}): Promise<Outcome> {
        return this.perform("run", [text], listener);
    }

    /** As run(), for text that the visitor has not typed: a link, or a scenario that was kept. It
     * leaves any view or lesson, and runs as a script called `name`, up to its first error. */
    runScript(name: string, text: string, listener: Listener = {}): Promise<Outcome> {
        return this.perform("runScript", [name, text], listener);
    }

    /** Leaves the view or the lesson, or drops a half-typed problem. A script may then go on. */
    leave(listener: Listener = {}): Promise<Outcome> {
        return this.perform("leave", [], listener);
    }

    /** Ends the call that is under way, with the state as before it. If that is a call on a view,
     * the view goes back to where it was opened or last typed into. */
    stop(): void {
        this.halt?.(stopped);
    }

    complete(line: string, cursor: number): Promise<Completions> {
        return this.inTurn(() => this.order("complete", [line, cursor]));
    }

    /** The view's frame, or else the present pool. */
    pool(): Promise<Frame> {
        return this.inTurn(() => this.order("pool", []));
    }

    /** The scenario as SAVE writes it; null if it is too long for that. */
    script(): Promise<string | null> {
        return this.inTurn(() => this.order("script", [])).catch(() => null);
    }

    /** The commands that have made pictures and reports since the scenario last changed. */
    reports(): Promise<string[]> {
        return this.inTurn(() => this.order("reports", []));
    }

    /** For SOURCE, OPEN and IMPORT. Gives the name to use there, which needs no quotes. */
    putFile(name: string, bytes: Uint8Array): Promise<string> {
        return this.inTurn(() => this.order("putFile", [name, bytes], { keepsAfter: true }));
    }

    /* In a view. Outside one, these change nothing and give the pool. */

    /** That much real time has passed. It works for about 12 ms at most. */
    tick(elapsed: number): Promise<ViewUpdate> {
        return this.steer("tick", [elapsed]);
    }

    /** On that index into Frame.servers, or on the one that was chosen last. */
    act(action: Action, server?: number): Promise<ViewUpdate> {
        return this.steer("act", [action, server]);
    }

    setSpeed(speed: number): Promise<ViewUpdate> {
        return this.steer("setSpeed", [speed]);
    }

    setDemand(demand: number): Promise<ViewUpdate> {
        return this.steer("setDemand", [demand]);
    }

    seek(time: number): Promise<ViewUpdate> {
        return this.steer("seek", [time]);
    }

    private inTurn<T>(work: () => Promise<T>): Promise<T> {
        const answer = this.last.then(work);
        this.last = answer.catch(() => undefined);
        return answer;
    }

    private perform<M extends "run" | "runScript" | "leave">(
        method: M, values: Values<M>, listener: Listener,
    ): Promise<Outcome> {
        return this.inTurn(async () => {
            const keepsBefore = this.state.mode === "view"; // which has moved on since the last
            try {
                const outcome: Outcome = await this.order(method, values,
                    { keepsBefore, keepsAfter: true, canStop: true }, listener);
                this.state = outcome.state;
                return outcome;
            } catch (halt) {
                if (!(halt instanceof Halt)) {
                    throw halt;
                }
                listener.item?.(explain(halt));
                return { state: this.state, files: [] };
            }
        });
    }

    private steer<M extends "tick" | "act" | "setSpeed" | "setDemand" | "seek">(
        method: M, values: Values<M>,
    ): Promise<ViewUpdate> {
        return this.inTurn<ViewUpdate>(async () => {
            try {
                // A tick is short, and stop() may be meant for a run that waits behind it.
                return await this.order(method, values, { canStop: method !== "tick" });
            } catch (halt) {
                if (!(halt instanceof Halt)) {
                    throw halt;
                }
                let frame = await this.order("pool", []);
                if (!frame.isPaused) {
                    frame = (await this.order("act", ["pause", undefined])).frame;
                }
                const cause = halt.message === stopped ? stopped : "out of memory";
                return { frame: { ...frame, notice: `${cause}, so the view has gone back` }, command: null };
            }
        });
    }

    /** After a Halt, a new worker has taken over. */
    private async order<M extends Method>(
        method: M, values: Values<M>,
        { keepsBefore = false, keepsAfter = false, canStop = false } = {}, listener: Listener = {},
    ): Promise<Answer<M>> {
        try {
            return await this.exchange({ method, values, keepsBefore, keepsAfter }, canStop, listener) as Answer<M>;
        } catch (halt) {
            if (this.snapshot) {
                this.worker.terminate();
                this.worker = new Worker(this.source);
                await this.exchange(
                    { method: "restore", values: [this.snapshot], keepsBefore: false, keepsAfter: false },
                    false, {});
            }
            throw halt;
        }
    }

    private exchange(order: Order, canStop: boolean, listener: Listener): Promise<unknown> {
        return new Promise((resolve, reject) => {
            const listening = new AbortController();
            const end = (): void => {
                this.halt = null;
                listening.abort();
            };
            const halt = (cause: string): void => {
                end();
                reject(new Halt(cause));
            };
            const hear = ({ data: report }: MessageEvent<Report>): void => {
                switch (report.kind) {
                case "items":
                    report.items.forEach((item) => listener.item?.(item));
                    break;
                case "progress":
                    listener.progress?.(report.share);
                    break;
                case "kept":
                    this.snapshot = report.snapshot;
                    break;
                case "done":
                    this.snapshot = report.snapshot ?? this.snapshot;
                    end();
                    resolve(report.value);
                    break;
                case "broken":
                    halt(report.cause);
                    break;
                }
            };
            const { signal } = listening;
            this.halt = canStop ? halt : null;
            this.worker.addEventListener("message", hear, { signal });
            this.worker.addEventListener("error", (event) => halt(event.message), { signal });
            this.worker.postMessage(order);
        });
    }
}
