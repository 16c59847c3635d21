/** The commands so far, each with its results. */
import type { Item, Level } from "../engine";
import { button, byId, make } from "./dom";
import { enlargeable } from "./pictures";

const MOST_ENTRIES = 500;
const MOST_LINES_ECHOED = 12;

/** What a terminal has in colour, and the library's HTML has plain. */
const emphases = [["Question:", "asked"], ["Right.", "right"], ["Not quite.", "wrong"]] as const;

/** The first word stands out. */
export function commandCode(line: string): HTMLElement {
    const [, first = "", rest = ""] = /^(\s*\S*)(.*)$/s.exec(line) ?? [];
    return make("code", "", make("b", "", first), rest);
}

function echo(text: string, className: string): HTMLElement {
    const lines = text.trimEnd().split("\n");
    const shown = lines.slice(0, MOST_LINES_ECHOED).map(commandCode);
    if (lines.length > shown.length) shown.push(make("small", "", `and ${lines.length - shown.length} more lines`));
    return make("div", `echo ${className}`, ...shown);
}

/** The only place where a string becomes markup; the library's renderer has escaped it. */
function rendered(item: Item): HTMLElement {
    const element = make("div", `item-${item.kind}`);
    element.innerHTML = item.html;
    element.querySelectorAll("figure > svg").forEach((svg) => svg.parentElement?.replaceWith(enlargeable(svg)));
    element.querySelectorAll("p").forEach((paragraph) => {
        const [, className] = emphases.find(([start]) => paragraph.textContent?.startsWith(start)) ?? [];
        if (className) paragraph.classList.add(className);
    });
    return element;
}

export class Transcript {
    onWhy: (command: string) => void = () => undefined;
    private readonly root = byId("transcript");
    private readonly scroller = byId("scroller");
    private entry: HTMLElement = this.root;
    /** Where one reads on, within the entry. */
    private start: HTMLElement = this.root;
    private isScrollDue = false;

    /** Starts an entry, which is headed by the command unless that is empty. */
    begin(command: string, prompt = ""): void {
        this.start = this.entry = make("div", "entry");
        if (command.trim()) this.entry.append(echo(prompt + command, prompt ? "reply" : "typed"));
        this.root.append(this.entry);
        if (this.root.childElementCount > MOST_ENTRIES) this.root.firstElementChild?.remove();
        this.reveal();
    }

    add(item: Item): void {
        if (item.kind === "command") {
            this.append(echo(item.text, "scripted"));
        } else if (item.kind === "placement") {
            const placement = button(item.server === null ? "placement refused" : "placement",
                () => this.onWhy(item.why), make("code", "", item.text.trimEnd()));
            placement.title = item.why;
            this.append(placement);
        } else {
            this.append(rendered(item));
        }
    }

    /** A message of the page's own. */
    say(level: Level, ...words: (Node | string)[]): void {
        this.append(make("p", `message ${level}`, ...words));
    }

    append(element: HTMLElement): void {
        this.entry.append(element);
        this.reveal();
    }

    clear(): void {
        this.root.textContent = "";
        this.start = this.entry = this.root;
    }

    /** Skips the last entry's log, if a picture or a table follows it. */
    revealReports(): void {
        this.start = this.entry.querySelector<HTMLElement>(".item-chart, .item-table") ?? this.entry;
        this.reveal();
    }

    /** Shows as much of the last entry as fits, from its start, as that is where one reads on. */
    reveal(): void {
        if (this.isScrollDue) return;
        this.isScrollDue = true;
        requestAnimationFrame(() => {
            this.isScrollDue = false;
            this.scroller.scrollTop = this.start.offsetTop - 8;
        });
    }
}
