/** The data that passes between the page and the C front end. Times are in seconds. Every string
 * is plain text, to be set as textContent, except those named `html`, which are safe as they are. */

export type Level = "plain" | "done" | "note" | "event" | "warning" | "error";

/** One piece of output. `html` is whole elements, with the classes of the library's style sheet. */
export type Item =
    | { kind: "table" | "chart" | "prose" | "file"; html: string }
    /** A lesson's own paragraphs. */
    | { kind: "story"; html: string }
    /** Lines to be kept as they are: the log, reasons, CSV and JSON. */
    | { kind: "log"; html: string; text: string }
    /** A line that a lesson runs as if it were typed. */
    | { kind: "command"; html: string; text: string }
    | { kind: "message"; html: string; level: Level; text: string }
    | Placement;

/** A decision on a typed request, with its line of the log. Of a long run, only the first 200 come
 * in this form, and the rest as "log". */
export interface Placement {
    kind: "placement";
    html: string;
    text: string;
    /** The command that explains it. */
    why: string;
    /** Indices into Frame.servers. `server` is null for a rejection, `from` unless it has moved. */
    server: number | null;
    from: number | null;
}

export interface Question {
    /** "none" is a pause, which an empty line ends. An empty line skips any other. */
    kind: "none" | "server" | "number" | "choice" | "row";
    /** What to type, in words. */
    form: string;
    /** For "choice" and "server": answers that can be given to run() as they are. */
    choices: string[];
}

/** What the shell waits for. */
export interface State {
    /** "problem": the rest of a pasted problem. "consent": y or n. "view": LIVE or PLAY is on. */
    mode: "command" | "problem" | "question" | "consent" | "view";
    prompt: string;
    question: Question | null;
    inLesson: boolean;
}

export interface WrittenFile {
    name: string;
    bytes: Uint8Array;
}

export interface Outcome {
    state: State;
    /** Those that SAVE or to= has just written, for download. */
    files: WrittenFile[];
}

export interface Completions {
    /** A candidate replaces the line from here to the cursor. */
    start: number;
    candidates: string[];
    /** Whether a space follows a candidate, unless that ends in "=" or "(". */
    addsSpace: boolean;
}

/** See struct frame_server in live/frame.h. */
export interface Server {
    /** As commands name it. */
    number: number;
    /** Empty unless it was given one. */
    name: string;
    /** Null for no limit. */
    capacity: number | null;
    workers: number | null;
    /** These two include the abandoned. */
    working: number;
    waiting: number;
    abandonedWorking: number;
    abandonedWaiting: number;
    state: "up" | "draining" | "down";
    fault: "off" | "crash" | "hang" | "stop" | "slow" | "errors";
    faultDegree: number;
    speedShare: number;
    believedDown: boolean;
    ejected: boolean;
    backup: boolean;
    /** A few words each: "hung 4s", and "up, 2/3". */
    truth: string;
    belief: string;
    isDeceived: boolean;
}

export interface Flight {
    kind: "request" | "retry" | "success" | "failure";
    /** An index into Frame.servers; null if it only reaches the balancer. */
    server: number | null;
    /** Of its way, from 0 to 1, which takes 1.2 s of real time. */
    share: number;
}

/** Null before the scenario began; p99 also without a success. */
export interface Second {
    arrived: number | null;
    succeeded: number | null;
    failed: number | null;
    p99: number | null;
}

export interface FrameEvent {
    time: number;
    tone: "plain" | "bad" | "good";
    text: string;
}

/** See live/frame.h. Outside a view it is paused, and has no flights, seconds or events. */
export interface Frame {
    isLive: boolean;
    /** The scenario's clock stands still, so a second stands for a command. */
    countsSteps: boolean;
    isPaused: boolean;
    /** Nothing is left to play. The view stays open until leave(). */
    hasEnded: boolean;
    start: number;
    now: number;
    end: number;
    /** `now` in words. */
    clock: string;
    speed: number;
    /** What is reached, if that is less; or 0. */
    laggingSpeed: number;
    /** The factor on all traffic. */
    demand: number;
    verdict: string | null;
    policy: string;
    /** The policy, and all that is not as usual. */
    settings: string;
    notice: string;
    open: number;
    backingOff: number;
    queued: number;
    balancers: number;
    panics: boolean;
    /** Of the pool; `servers` has the first 1,000 at most. */
    serverCount: number;
    servers: Server[];
    flights: Flight[];
    /** Sixty; the last ends at or just before `now`. */
    seconds: Second[];
    /** The oldest first. */
    events: FrameEvent[];
}

/** In the order of enum viewer_action. "pause", the faults and "drain" are toggles. */
export const actions = [
    "pause", "step", "back", "on", "slower", "faster", "previous", "next",
    "crash", "hang", "slow", "errors", "add", "drain", "more", "less", "policy",
] as const;
export type Action = (typeof actions)[number];

export interface ViewUpdate {
    frame: Frame;
    /** What the action stands for, as in "AT 4.2s FAULT 1 crash"; null if it changed nothing. */
    command: string | null;
}

export interface About {
    /** Each runs by `LESSON number`. */
    lessons: { number: number; title: string }[];
    /** Each is among the files, and runs by `SOURCE name`. */
    examples: { name: string; title: string; text: string }[];
    policies: string[];
}
