/** The line that is typed: Enter, history, Tab, and the keys that stop and leave. */
import type { State } from "../engine";
import { button, byId, make } from "./dom";
import { History } from "./history";
import type { Session } from "./session";

const MOST_CANDIDATES = 60;

const placeholders: Record<State["mode"], string> = {
    command: "Type a command; Tab completes",
    problem: "The rest of the problem; Esc drops it",
    question: "Your answer, or any command",
    consent: "y or n",
    view: "Try STATS, or WHY slowest",
};

function commonStart(words: string[]): string {
    let common = words[0] ?? "";
    for (const word of words) while (!word.startsWith(common)) common = common.slice(0, -1);
    return common;
}

/** It takes lines at once, and holds them until there is a session. */
export class Prompt {
    private readonly field = byId("prompt", HTMLTextAreaElement);
    private readonly candidates = byId("candidates");
    private readonly history = new History();
    private readonly early: string[] = [];
    private session: Session | null = null;

    constructor() {
        this.field.addEventListener("keydown", (event) => {
            if (event.isComposing || !this.take(event)) return;
            event.preventDefault();
            event.stopPropagation();
        });
        this.field.addEventListener("input", () => this.changed());
        byId("enter").addEventListener("click", () => this.enter());
    }

    connect(session: Session): void {
        this.session = session;
        session.observe({ settled: ({ state }) => this.show(state) });
        this.show(session.state);
        for (const line of this.early) void session.run(line);
        document.addEventListener("keydown", (event) => event.key === "Escape" && session.stop());
    }

    private show(state: State): void {
        byId("prompt-text").textContent = state.prompt.trim() || ">";
        this.field.placeholder = state.question?.kind === "none" ? "Or type any command" : placeholders[state.mode];
    }

    /** Whether the key was the prompt's. Tab on an empty line moves on, so that nobody is trapped. */
    private take(event: KeyboardEvent): boolean {
        const { value, selectionStart, selectionEnd } = this.field;
        if (event.shiftKey || event.altKey || event.metaKey) return false;
        const key = event.ctrlKey ? `^${event.key}` : event.key;
        if (key === "Enter") this.enter();
        else if (key === "Tab" && value.trim()) void this.complete();
        else if (key === "ArrowUp" && !value.slice(0, selectionStart).includes("\n")) this.set(this.history.move(-1, value));
        else if (key === "ArrowDown" && !value.slice(selectionEnd).includes("\n")) this.set(this.history.move(1, value));
        else if (key === "Escape" || (key === "^c" && selectionStart === selectionEnd)) this.cancel();
        else if (key === "^d" && !value && this.session?.state.mode !== "command") void this.session?.leave();
        else return false;
        return true;
    }

    private enter(): void {
        const text = this.field.value;
        this.history.add(text);
        this.set("");
        if (!this.session) this.early.push(text);
        else if (this.session.state.mode === "view" && text.trim() === "q") void this.session.leave(); /* as messages advise */
        else void this.session.run(text);
    }

    private cancel(): void {
        const mode = this.session?.state.mode;
        if (this.session?.isBusy) this.session.stop();
        else if (this.field.value) this.set("");
        else if (mode === "problem" || mode === "view") void this.session?.leave();
    }

    private set(text: string): void {
        this.field.value = text;
        this.changed();
    }

    private changed(): void {
        this.candidates.textContent = "";
        this.field.style.height = "";
        if (this.field.value) this.field.style.height = `${this.field.scrollHeight}px`;
    }

    private async complete(): Promise<void> {
        if (!this.session || this.session.isBusy) return;
        const { value, selectionStart: cursor } = this.field;
        const lineStart = value.slice(0, cursor).lastIndexOf("\n") + 1;
        const found = await this.session.engine.complete(value.slice(lineStart, cursor), cursor - lineStart);
        if (this.field.value !== value) return;
        const start = lineStart + found.start;
        const put = (word: string, isWhole: boolean): void => {
            const space = isWhole && found.addsSpace && !/[=(]$/.test(word) ? " " : "";
            this.field.setRangeText(word + space, start, this.field.selectionStart, "end");
            this.field.focus();
            this.changed();
        };
        const common = commonStart(found.candidates);
        if (found.candidates.length > 0 && common.length >= cursor - start) put(common, found.candidates.length === 1);
        if (found.candidates.length < 2) return;
        this.candidates.textContent = "";
        for (const word of found.candidates.slice(0, MOST_CANDIDATES))
            this.candidates.append(button("", () => put(word, true), word));
        if (found.candidates.length > MOST_CANDIDATES) this.candidates.append(make("span", "", "…"));
    }
}
