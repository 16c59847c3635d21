/** Files that are dropped or chosen, and files that a command has written. */
import type { WrittenFile } from "../engine";
import { byId, make } from "./dom";
import { enlargeable } from "./pictures";
import type { Session } from "./session";

const MOST_MEGABYTES = 64;

function commandFor(name: string, bytes: Uint8Array): string {
    if (/\.(lb|txt|in)$/i.test(name) && !/\.(cfg|conf)\./i.test(name)) return "SOURCE";
    if (/\.(log|gz)$/i.test(name)) return "REPLAY";
    if (/\.lua$/i.test(name)) return "LUA";
    const hasSections = /^\s*(backend|listen|upstream)\s+\S/m.test(new TextDecoder().decode(bytes.subarray(0, 1 << 16)));
    return hasSections || /\.(cfg|conf)$/i.test(name) ? "IMPORT" : "SOURCE";
}

/** All are put in place before any runs, as one may name another. A script says what to do with the rest. */
async function open(session: Session, files: File[]): Promise<void> {
    const commands: string[] = [];
    for (const file of files) {
        try {
            if (file.size > MOST_MEGABYTES << 20) throw new Error(`the page takes at most ${MOST_MEGABYTES} MiB`);
            const bytes = new Uint8Array(await file.arrayBuffer());
            commands.push(`${commandFor(file.name, bytes)} ${await session.engine.putFile(file.name, bytes)}`);
        } catch (error) {
            session.transcript.begin("");
            session.transcript.say("error", `cannot open ${file.name}: ${error instanceof Error ? error.message : error}`);
        }
    }
    const first = commands.find((command) => command.startsWith("SOURCE")) ?? commands[0];
    if (first === undefined) return;
    await session.runAfresh(first);
    const others = commands.filter((command) => command !== first);
    if (others.length > 0) session.transcript.say("note", `The other files are ready too: ${others.join("; ")}`);
}

function downloadLink({ name, bytes }: WrittenFile): HTMLAnchorElement {
    const link = make("a", "download", `Download ${name}`);
    link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    link.download = name.slice(name.lastIndexOf("/") + 1);
    return link;
}

/** As an image, in which nothing can run. */
function preview({ name, bytes }: WrittenFile, onLoad: () => void): HTMLElement {
    const image = make("img", "preview");
    image.src = URL.createObjectURL(new Blob([bytes], { type: "image/svg+xml" }));
    image.alt = name;
    image.addEventListener("load", onLoad);
    return enlargeable(image);
}

export function handleFiles(session: Session): void {
    const chooser = byId("chooser", HTMLInputElement);
    chooser.addEventListener("change", () => {
        void open(session, Array.from(chooser.files ?? []));
        chooser.value = "";
    });

    const hover = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        document.body.classList.toggle("dropping", event.type === "dragover");
        if (event.type === "drop") void open(session, Array.from(event.dataTransfer.files));
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) document.addEventListener(type, hover);

    session.observe({
        settled: ({ files }, origin) => {
            const { transcript } = session;
            for (const file of files) {
                const link = downloadLink(file);
                if (file.name.endsWith(".svg")) transcript.append(preview(file, () => transcript.reveal()));
                transcript.append(link);
                /* Somebody else's script must not put files on the visitor's disk. */
                if (origin === "visitor") link.click();
            }
        },
    });
}
