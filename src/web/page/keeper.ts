/** Keeps the scenario over a reload, and opens and makes links. While the address has a link, the
 * work is kept with the tab, and the visitor's own is not touched. */
import { button, byId, make } from "./dom";
import type { Session } from "./session";
import { load, store } from "./storage";

const MARK = "#script=";

/** The rest of a link stays readable even if a lone % was left in it. */
function decode(text: string): string {
    return text.replace(/(%[0-9a-f]{2})+/gi, (run) =>
        new TextDecoder().decode(Uint8Array.from(run.slice(1).split("%"), (hex) => parseInt(hex, 16))));
}

/** Brackets too, as mail and chat programs end a link at one. */
function encode(text: string): string {
    return encodeURIComponent(text).replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16)}`);
}

function linkInAddress(): string | null {
    return location.hash.startsWith(MARK) ? location.hash : null;
}

export class Keeper {
    /** The link whose scenario is loaded. */
    private link: string | null = null;
    /** The scenario as it was last kept or loaded. Only a change is written, so an idle tab does no harm. */
    private known: string | null;
    private hasWarned = false;

    /** `blank` is the script of a shell that has just started. */
    constructor(private readonly session: Session, private readonly blank: string) {
        this.known = blank;
        session.observe({ settled: (_, origin) => this.note(origin !== "page") });
        addEventListener("hashchange", () => linkInAddress() !== this.link && this.switchOver());
        byId("go-home").addEventListener("click", () => {
            history.pushState(null, "", location.pathname + location.search);
            this.switchOver();
        });
        byId("adopt").addEventListener("click", () => {
            history.replaceState(null, "", location.pathname + location.search);
            this.setLink(null);
            this.keep();
        });
    }

    /** Loads what the address asks for. All is queued at once, so that nothing typed comes between. */
    open(dropsChanges = false): void {
        const { session, session: { transcript } } = this;
        const link = linkInAddress();
        const [keptLink, changed] = dropsChanges ? [] : load("tab", "link");
        const kept = link === null ? load("browser", "scenario")[0] : keptLink === link ? changed : undefined;
        const text = link === null ? null : decode(link.slice(MARK.length));
        void session.enqueue(() => {
            if (dropsChanges) store("tab", "link", []);
            this.setLink(link);
            transcript.clear();
            if (text !== null)
                transcript.append(make("details", "source", make("summary", "", "The link's script"), make("pre", "file", text)));
            if (kept !== undefined)
                transcript.say("note", "Going on with your scenario from last time. LIST shows it.",
                    link === null ? "" : button("quiet", () => this.switchOver(true), "Start the link again"));
        });
        if (kept !== undefined) void session.load("kept", kept, "quiet");
        else if (text !== null) void session.load("link", text, "aloud").then(() => transcript.revealReports());
    }

    async share(): Promise<void> {
        const { engine, transcript } = this.session;
        if (this.session.state.mode === "view") await this.session.leave();
        const script = await engine.script();
        const reports = await engine.reports();
        transcript.begin("");
        if (script === null) return transcript.say("error", "This scenario is too long for a link.");
        const field = make("input", "address");
        field.readOnly = true;
        field.value = location.href.replace(/#.*/s, "") + MARK + encode(script.replace(/^#.*\n/, "") + reports.join("\n"));
        field.setAttribute("aria-label", "The link");
        field.addEventListener("focus", () => field.select());
        transcript.append(field);
        const isCopied = await navigator.clipboard?.writeText(field.value).then(() => true, () => false);
        transcript.say("note", isCopied ? "The link is copied." : "Copy this link.", location.protocol === "file:"
            ? " It names this computer's copy of the page; others put the part from # on after the address of theirs." : "");
        transcript.say("note", reports.length > 0
            ? `After the scenario it shows: ${reports.join("; ")}`
            : "It has no picture or report. For one, run PLOT or STATS now, and copy the link again.");
    }

    private setLink(link: string | null): void {
        this.link = link;
        byId("visiting").hidden = link === null;
        byId("welcome").hidden = link !== null;
    }

    private switchOver(dropsChanges = false): void {
        this.session.stop();
        void this.session.load("blank", this.blank, "quiet");
        this.open(dropsChanges);
    }

    private async note(keeps: boolean): Promise<void> {
        const script = await this.session.engine.script();
        if (script === this.known) return;
        this.known = script;
        if (keeps) this.keep();
    }

    private keep(): void {
        const isKept = this.known !== null &&
            (this.link === null ? store("browser", "scenario", [this.known]) : store("tab", "link", [this.link, this.known]));
        if (!isKept && !this.hasWarned)
            this.session.transcript.say("warning", "The browser cannot keep this scenario, so a reload would lose it.");
        this.hasWarned = !isKept;
    }
}
