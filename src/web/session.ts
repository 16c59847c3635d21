/** One shell in one instance of the WebAssembly module, with its files. It needs no browser. */
import { actions } from "./protocol";
import type {
    About, Action, Completions, Frame, Item, Outcome, State, ViewUpdate,
} from "./protocol";

interface Stream {
    fd: number;
    path: string;
    flags: number;
    position: number;
}

/** The little that is used of Emscripten's file system. */
interface FileSystem {
    streams: (Stream | null | undefined)[];
    chdir(path: string): void;
    readdir(path: string): string[];
    lstat(path: string): { mode: number; ino: number };
    isDir(mode: number): boolean;
    isFile(mode: number): boolean;
    readFile(path: string): Uint8Array;
    writeFile(path: string, bytes: Uint8Array): void;
    unlink(path: string): void;
    open(path: string, flags: number, mode: number, least: number, most: number): Stream;
}

/** See exports.h. */
interface Wasm {
    FS: FileSystem;
    HEAPU8: Uint8Array;
    _malloc(bytes: number): number;
    _free(at: number): void;
    _sbrk(bytes: number): number;
    _web_open(): number;
    _web_run(at: number, length: number): number;
    _web_leave(): number;
    _web_state(): number;
    _web_complete(at: number, length: number): number;
    _web_script(): number;
    _web_reports(): number;
    _web_pool(): number;
    _web_tick(elapsed: number): number;
    _web_act(action: number): number;
    _web_choose(server: number): number;
    _web_set_speed(speed: number): number;
    _web_set_demand(demand: number): number;
    _web_seek(time: number): number;
}

/** What Emscripten's script defines; imports.js calls the two functions. */
export type Loader = (imports: {
    hear(item: number): void;
    hearProgress(share: number): void;
    printErr(text: string): void;
}) => Promise<Wasm>;

export interface Ears {
    item(item: Item): void;
    progress(share: number | null): void;
}

/** All that a session is between two calls. */
export interface Snapshot {
    memory: Uint8Array;
    files: [string, Uint8Array][];
    streams: Stream[];
}

const home = "/home/web_user";
const standardStreams = 3;

export class Session {
    /** Of each file, as last seen. The library writes a file by putting a new one in its place. */
    private inodes = new Map<string, number>();

    private constructor(private readonly wasm: Wasm) {}

    /** Either open() or restore() must follow. */
    static async load(loader: Loader, ears: Ears): Promise<Session> {
        const session: Session = new Session(await loader({
            hear: (item) => ears.item(session.read(item)),
            hearProgress: (share) => ears.progress(share < 0 ? null : Math.min(share, 1)),
            printErr: () => undefined, // an abort is thrown as well
        }));
        const { FS } = session.wasm;
        FS.chdir(home);
        for (const device of ["stdin", "stdout", "stderr", "tty", "tty1"]) {
            FS.unlink(`/dev/${device}`); // nobody is at their other end
        }
        return session;
    }

    open(): Omit<About, "examples"> & { style: string } {
        return this.read(this.wasm._web_open());
    }

    snapshot(): Snapshot {
        const { FS, HEAPU8 } = this.wasm;
        return {
            memory: HEAPU8.slice(0, this.wasm._sbrk(0)),
            files: [...this.findFiles("").keys()].map((path) => [path, FS.readFile(path)]),
            streams: FS.streams.slice(standardStreams).flatMap((open) => open
                ? [{ fd: open.fd, path: open.path, flags: open.flags, position: open.position }]
                : []),
        };
    }

    restore({ memory, files, streams }: Snapshot): void {
        const { FS } = this.wasm;
        this.wasm._malloc(Math.max(memory.length - this.wasm._sbrk(0), 0)); // makes it grow
        this.wasm.HEAPU8.set(memory);
        for (const [path, bytes] of files) {
            FS.writeFile(path, bytes);
        }
        for (const { fd, path, flags, position } of streams) {
            FS.open(path, flags, 0, fd, fd).position = position;
        }
        this.inodes = this.findFiles("");
    }

    state(): State {
        return this.read(this.wasm._web_state());
    }

    run(text: string): Outcome {
        return this.ran(this.withText(text, this.wasm._web_run));
    }

    runScript(name: string, text: string): Outcome {
        while (this.state().mode !== "command") {
            this.wasm._web_leave();
        }
        return this.run(`SOURCE ${this.putFile(name, new TextEncoder().encode(text))}`);
    }

    leave(): Outcome {
        return this.ran(this.read(this.wasm._web_leave()));
    }

    complete(line: string, cursor: number): Completions {
        const found: { word: string; files: boolean; addsSpace: boolean; candidates: string[] } =
            this.withText(line.slice(0, cursor), this.wasm._web_complete);
        const files = found.files ? this.wasm.FS.readdir(home) : [];
        return {
            start: cursor - found.word.length,
            candidates: found.candidates.concat(
                files.filter((name) => name.startsWith(found.word) && !name.startsWith(".")).sort()),
            addsSpace: found.addsSpace,
        };
    }

    script(): string | null {
        return this.read(this.wasm._web_script());
    }

    reports(): string[] {
        return this.read(this.wasm._web_reports());
    }

    putFile(name: string, bytes: Uint8Array): string {
        const { FS } = this.wasm;
        const plain = name.replace(/[^\p{L}\p{N}._-]|^\./gu, "_").slice(-60) || "_";
        FS.writeFile(plain, bytes);
        this.inodes.set(`${home}/${plain}`, FS.lstat(plain).ino);
        return plain;
    }

    pool(): Frame {
        return this.read<ViewUpdate>(this.wasm._web_pool()).frame;
    }

    tick(elapsed: number): ViewUpdate {
        return this.read(this.wasm._web_tick(elapsed));
    }

    act(action: Action, server: number | undefined): ViewUpdate {
        if (server !== undefined) {
            this.wasm._web_choose(server);
        }
        return this.read(this.wasm._web_act(actions.indexOf(action)));
    }

    setSpeed(speed: number): ViewUpdate {
        return this.read(this.wasm._web_set_speed(speed));
    }

    setDemand(demand: number): ViewUpdate {
        return this.read(this.wasm._web_set_demand(demand));
    }

    seek(time: number): ViewUpdate {
        return this.read(this.wasm._web_seek(time));
    }

    private read<T>(at: number): T {
        const memory = this.wasm.HEAPU8;
        return JSON.parse(new TextDecoder().decode(memory.subarray(at, memory.indexOf(0, at)))) as T;
    }

    private withText<T>(text: string, call: (at: number, length: number) => number): T {
        const bytes = new TextEncoder().encode(text);
        const at = this.wasm._malloc(bytes.length + 1);
        this.wasm.HEAPU8.set(bytes, at);
        const answer = this.read<T>(call(at, bytes.length));
        this.wasm._free(at);
        return answer;
    }

    private findFiles(folder: string, found = new Map<string, number>()): Map<string, number> {
        const { FS } = this.wasm;
        for (const name of FS.readdir(folder || "/")) {
            const path = `${folder}/${name}`;
            if (name === "." || name === ".." || path === "/proc") {
                continue;
            }
            const { mode, ino } = FS.lstat(path);
            if (FS.isDir(mode)) {
                this.findFiles(path, found);
            } else if (FS.isFile(mode)) {
                found.set(path, ino);
            }
        }
        return found;
    }

    private ran(state: State): Outcome {
        const before = this.inodes;
        this.inodes = this.findFiles("");
        const files = [...this.inodes]
            .filter(([path, inode]) => before.get(path) !== inode)
            .map(([path]) => ({
                name: path.slice(path.lastIndexOf("/") + 1),
                bytes: this.wasm.FS.readFile(path),
            }));
        return { state, files };
    }
}
