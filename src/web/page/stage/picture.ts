/** Draws one frame's wires, queues, workers and flights. */
import type { Flight, Frame, Server } from "../../engine";
import { reducedMotion } from "../dom";
import { type Box, type Layout, type Place, type Point, onWay, onWire } from "./layout";
import type { Ink, Pen } from "./pen";
import { count } from "./words";

const WIRE_POINTS = 24;

export function isShunned(server: Server): boolean {
    return server.state !== "up" || server.believedDown || server.ejected;
}

/** Places for marks in a box, a column at a time. They shrink until `wanted` fit, or they are small. */
function pack(box: Box, wanted: number, largest: number): { pitch: number; room: number; at: (index: number) => Point } {
    const pitchOf = (rows: number): number => Math.min(box.height / rows, largest);
    const roomOf = (rows: number): number => rows * Math.floor(box.width / pitchOf(rows));
    let rows = 1;
    while (roomOf(rows) < wanted && box.height / (rows + 1) >= 5.5) rows++;
    const pitch = pitchOf(rows);
    return {
        pitch,
        room: roomOf(rows),
        at: (index) => ({
            x: (Math.floor(index / rows) + 0.5) * pitch,
            y: box.y + box.height / 2 + ((index % rows) - (rows - 1) / 2) * pitch,
        }),
    };
}

/** Gives the x of the queue's tail, where a flight ends. */
function drawQueue(pen: Pen, layout: Layout, { queue, card }: Place, server: Server): number {
    const right = queue.x + queue.width;
    if (server.workers === null && server.waiting === 0) {
        const y = queue.y + queue.height / 2;
        pen.line([{ x: queue.x, y }, { x: card.x - 1, y }], "wire", 2, { isDashed: isShunned(server) });
        return card.x;
    }
    const { pitch, room, at } = pack({ ...queue, y: queue.y + 2, width: queue.width - 6, height: queue.height - 4 },
        server.waiting, layout.isNarrow ? 11 : 15);
    const shown = Math.min(server.waiting, room);
    const abandoned = Math.round((shown * server.abandonedWaiting) / Math.max(server.waiting, 1));
    const overflows = server.waiting > room;
    pen.slab(queue, overflows ? "failure" : "tray", overflows ? 0.2 : 1);
    for (let index = 0; index < shown; index++) {
        const { x, y } = at(index);
        pen.disc({ x: right - 3 - x, y }, pitch * 0.39, index < abandoned ? "abandoned" : "request");
    }
    if (server.waiting > 0 && layout.shape === "tall") {
        const lost = server.abandonedWaiting > 0 && !layout.isNarrow ? `, ${count(server.abandonedWaiting)} abandoned` : "";
        pen.words(`${count(server.waiting)} waiting${lost}`, { x: right - 3, y: queue.y + queue.height + 8 }, "right",
            overflows ? "red" : "dim", layout.isNarrow ? 10 : 11.5);
    }
    return right - 3 - at(shown).x;
}

/** Servers without a limit are all drawn to the scale of the fullest, so that they can be compared. */
function drawWorkers(pen: Pen, { workers }: Place, server: Server, fullest: number, turns: number): void {
    const limit = server.workers ?? server.capacity ?? 0;
    const slots = Math.max(limit, server.working);
    const scale = limit > 0 ? slots : fullest;
    const { pitch, room, at } = pack(workers, scale, 27);
    const busy: Ink = server.fault === "hang" ? "retry" : "request";
    if (scale > room) {
        const bar = { ...workers, y: workers.y + workers.height / 2 - 5, height: 10 };
        pen.slab(bar, "tray");
        pen.slab({ ...bar, width: (bar.width * server.working) / scale }, busy);
        return;
    }
    const pace = server.fault === "hang" ? 0 : server.speedShare / (server.fault === "slow" ? server.faultDegree : 1);
    for (let index = 0; index < slots; index++) {
        const point = { x: workers.x + at(index).x, y: at(index).y };
        const ink = index < server.abandonedWorking ? "abandoned" : busy;
        const isRinged = pitch >= 14 && index < limit;
        if (isRinged || index >= server.working) pen.ring(point, pitch * 0.4, "wire", pitch >= 14 ? 2 : 1);
        if (index >= server.working) continue;
        pen.disc(point, pitch * (isRinged ? 0.25 : pitch >= 14 ? 0.3 : 0.4), ink);
        const turn = turns * pace + index * 0.37;
        if (isRinged && server.workers !== null) pen.ring(point, pitch * 0.4, ink, 2, turn % 1, (turn % 1) + 0.3);
    }
}

function drawBelief(pen: Pen, layout: Layout, { queue }: Place, server: Server): void {
    if (layout.shape !== "tall" || (server.belief === "up" && !server.isDeceived)) return;
    const text = server.state === "up" && !server.ejected && !server.backup ? `believed ${server.belief}` : server.belief;
    pen.words(text, { x: queue.x + queue.width - 3, y: queue.y - 8 }, "right", server.isDeceived ? "red" : "dim",
        layout.isNarrow ? 10 : 11.5);
}

/** Requests keep above the wire, and what comes back below it. */
function drawFlight(pen: Pen, layout: Layout, { kind, server, share }: Flight, tails: number[]): void {
    const place = server === null ? undefined : layout.places[server];
    if (server !== null && !place) return;
    const isBack = kind === "success" || kind === "failure";
    const end = !place ? 0 : layout.shape === "grid" ? place.card.x + place.card.width / 2
        : isBack ? place.card.x : tails[server ?? 0] ?? 0;
    const radius = layout.isNarrow || layout.shape !== "tall" ? 4.4 : 6;
    const at = (part: number): Point => {
        const { x, y } = onWay(layout, place, end, isBack ? 1 - part : part);
        return { x, y: y + (isBack ? radius * 1.9 : 0) };
    };
    if (!isBack) pen.line([0.05, 0.025, 0].map((lag) => at(Math.max(share - lag, 0))), kind, radius * 1.3, { alpha: 0.18 });
    pen.mark(kind, at(share), radius);
}

export function drawPicture(pen: Pen, layout: Layout, frame: Frame): void {
    const { flights } = frame;
    const isStill = reducedMotion.matches;
    const tails: number[] = [];
    const fullest = Math.max(...frame.servers.map((server) => server.working));
    pen.clear();
    pen.line([layout.clients, layout.balancer], "wire", 2);
    if (layout.shape === "grid") {
        pen.line([layout.balancer, { x: (layout.places[0]?.card.x ?? 0) - 8, y: layout.balancer.y }], "wire", 2);
    } else {
        frame.servers.forEach((server, index) => {
            const place = layout.places[index];
            if (!place) return;
            const wire = Array.from({ length: WIRE_POINTS + 1 }, (_, step) => onWire(layout, place, step / WIRE_POINTS));
            pen.line(wire, "wire", 2, { isDashed: isShunned(server) });
            /* Where nothing may move, a wire's width tells what it carries. */
            const carried = isStill ? flights.filter((flight) => flight.server === index).length : 0;
            if (carried > 0) pen.line(wire, "request", Math.min(1 + Math.sqrt(carried), 7), { alpha: 0.5 });
            tails[index] = drawQueue(pen, layout, place, server);
            drawWorkers(pen, place, server, fullest, isStill ? 0 : frame.now / Math.max(frame.speed, 1));
            drawBelief(pen, layout, place, server);
        });
    }
    if (!isStill) for (const flight of flights) drawFlight(pen, layout, flight, tails);
}
