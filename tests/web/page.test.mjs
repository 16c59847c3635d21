/** The page, used as people use it. */
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { address, visit } from "./visit.mjs";

const link = (script) => `#script=${encodeURIComponent(script)}`;
const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });
const picture = (page) => page.locator("#picture").evaluate((canvas) => canvas.toDataURL());

/** How often the picture is drawn differently within that many frames. */
const changes = (page, frames) => page.locator("#picture").evaluate(async (canvas, most) => {
    const seen = new Set();
    for (let frame = 0; frame < most; frame++) {
        await new Promise(requestAnimationFrame);
        seen.add(canvas.toDataURL());
    }
    return seen.size - 1;
}, frames);

visit("the prompt runs, explains, completes and remembers", async (visitor, page) => {
    await page.evaluate(() => new MutationObserver(() => {
        const shown = [".placement", ".server span"].map((name) => document.querySelector(name)?.textContent);
        window.wasOnItsWay ||= String(shown) === "c1 0,idle" && document.querySelector("#clients-facts").textContent === "1 open";
    }).observe(document.body, { subtree: true, childList: true }));
    assert.match(await visitor.type("CONNECT c1 o1"), /c1 0/);
    await visitor.sees(".server:first-child", /1 open/);
    assert.ok(await page.evaluate(() => window.wasOnItsWay), "it is seen to travel before it lands");
    assert.match(await visitor.type("CONNECT c2 o2\nCONNECT c3 o3"), /c2 1\s+c3 2/);
    await page.click(".placement:has-text('c2 1')");
    await visitor.sees(".entry:last-child", /c2 is on server 1/);
    assert.match(await visitor.type("CONECT c4"), /unknown command/);
    await visitor.type("TRAFFIC for=20s rate=5 duration=exp(1s)\nSTATS\nPLOT load");
    assert.ok((await page.locator(".entry:last-child table").count()) > 0);
    assert.equal(await page.locator(".entry:last-child figure svg").count(), 1);

    await page.fill("#prompt", "SET policy=round-r");
    await page.keyboard.press("Tab");
    await page.waitForFunction(() => document.querySelector("#prompt").value === "SET policy=round-robin ");
    await page.keyboard.press("Enter");
    await visitor.settle();
    const listed = await visitor.type("STATUS");
    await visitor.reload();
    await page.press("#prompt", "ArrowUp");
    assert.equal(await page.inputValue("#prompt"), "STATUS");
    assert.equal(await visitor.type("STATUS"), listed);
});

visit("one click starts the stage, and each action shows its command", async (visitor, page) => {
    await page.click("#start");
    await visitor.sees("#clock", /^1\./);
    assert.ok((await changes(page, 10)) > 0);
    await page.click(".server:nth-child(2)");
    await page.click("#server-menu button:has-text('Hang')");
    await visitor.sees("#caption", /AT \S+ FAULT 1 hang/);
    await page.locator("#speed").fill("2");
    await visitor.sees("#speed-text", /speed=4|reaches/);
    await visitor.sees(".server:nth-child(2)", /hung ([5-9]|\d\d)s/);
    await page.click("#pause");
    await page.waitForSelector("[data-still=true]");
    assert.match(await page.getAttribute(".server:nth-child(2)", "aria-label"), /\d\d waiting/);
    assert.match(await page.getAttribute(".chart.succeeded .line", "d"), /^M.*L/);
    await page.locator("#demand").fill("2");
    await visitor.sees("#transcript", /SET demand=2/);
    assert.match(await visitor.type("WHY failed"), /timed out|time-out/);

    const line = await page.locator("#time").boundingBox();
    await page.mouse.move(line.x + line.width - 8, line.y + line.height / 2);
    await page.mouse.down();
    await page.mouse.move(line.x + 10, line.y + line.height / 2, { steps: 4 });
    await page.mouse.up();
    await page.waitForSelector(".server:nth-child(2)[data-fault=off]");
    await page.press("#time", "ArrowRight");
    await page.waitForSelector(".server:nth-child(2)[data-fault=hang]");
    assert.match(await visitor.type("LESSON 1"), /q goes back/);
    await visitor.type("q");
    assert.match(await visitor.type("LIST"), /AT \S+ FAULT 1 hang[^]*TRAFFIC for=/);
});

visit("the keyboard is enough, and reduced motion is honoured", async (visitor, page) => {
    const tabTo = async (selector, key) => {
        for (let presses = 0; (await page.locator(`${selector}:focus`).count()) === 0; presses++) {
            assert.ok(presses < 25, `${key} reaches ${selector}`);
            await page.keyboard.press(key);
        }
    };
    await page.keyboard.type("CONNECT c1 o1\n");
    await visitor.sees(".server:first-child", /1 open/);
    assert.equal(await changes(page, 5), 0);
    await tabTo("#start", "Shift+Tab");
    await page.keyboard.press("Enter");
    await page.waitForSelector("#stage.viewing:focus");
    await tabTo(".server", "Tab");
    for (const key of ["ArrowDown", "Enter", "Enter"]) await page.keyboard.press(key);
    await visitor.sees("#caption", /FAULT 1 crash/);
    await page.keyboard.press("s");
    await visitor.sees("#caption", /FAULT 1 slow=5/);
    await page.keyboard.press("q");
    await page.waitForSelector("#start:focus");
    await tabTo("#prompt", "Tab");
}, { reducedMotion: "reduce" });

visit("a lesson's questions are answered in place", async (visitor, page) => {
    await visitor.choose("Lessons", "Fewest connections");
    await visitor.sees("#transcript", /Where does c2 go\?/);
    await page.click("#question button:text-is('1')");
    await visitor.sees(".entry:last-child", /Right\.[^]*Where does c4 go\?/);
    assert.match(await visitor.type("2"), /Not quite\./);
    await visitor.choose("Lessons", "The retry storm");
    await page.fill("#question input", "25");
    await page.keyboard.press("Enter");
    await visitor.sees(".entry:last-child", /Right\./);
    await visitor.settle();
    await page.click("#question button:text-is('Leave')");
    await page.waitForSelector("#question", { state: "hidden" });
    await visitor.choose("Examples", "storm.lb");
    await page.waitForFunction(() => document.querySelector(".preview")?.naturalWidth > 0);
});

visit("a view has the keys while it is open, and then the prompt has them again", async (visitor, page) => {
    await visitor.type("LESSON 11");
    await visitor.type("30 s");
    await visitor.type("");
    await page.keyboard.press("h");
    await visitor.sees("#caption", /FAULT 0 hang/);
    await page.keyboard.press("q");
    await visitor.sees(".entry:last-child", /And with them\?/);
    await page.waitForSelector("#prompt:focus");
    assert.equal(await page.inputValue("#prompt"), "");

    await visitor.type("LESSON stop");
    await visitor.type("SERVERS 2\nCONNECT c1 o1\nPLAY for=100ms");
    await page.waitForSelector("#stage:focus[data-still=true]");
    await page.keyboard.press("Enter");
    await page.waitForSelector("#prompt:focus");
});

visit("the stage keeps an open question's answer, and draws loads to one scale", async (visitor, page) => {
    await visitor.type("LESSON 7");
    assert.equal(await page.locator(".server").count(), 10, "where a request goes is read off the pool");
    while (!/What does the fullest get\?/.test(await visitor.type("")))
        assert.ok(await page.isVisible("#question"), "the lesson goes on");
    assert.match(await page.innerText("#stage"), /hidden until you have answered/);
    assert.doesNotMatch(await page.innerText("#stage"), /\d open/);
    assert.equal(await page.locator(".server").count(), 0);
    await visitor.type("far more");
    await visitor.type("");
    await visitor.sees(".server", /2272 open/);
    assert.ok(await page.isHidden("#veil"));

    /* A bar's length is the number of its card's columns that have a blue pixel. */
    const bars = await page.locator(".server").evaluateAll(async (cards) => {
        for (let frame = 0; frame < 2; frame++) await new Promise(requestAnimationFrame);
        const pen = document.querySelector("#picture").getContext("2d");
        return cards.map((card) => {
            const { data } = pen.getImageData(card.offsetLeft, card.offsetTop, card.offsetWidth, card.offsetHeight);
            const columns = new Set();
            for (let at = 0; at < data.length; at += 4) if (data[at + 2] > data[at] + 100) columns.add((at / 4) % card.offsetWidth);
            return { load: parseInt(card.querySelector("span").textContent), length: columns.size };
        });
    });
    const longest = Math.max(...bars.map(({ length }) => length));
    for (const { load, length } of bars) assert.ok(Math.abs(length - (longest * load) / 2272) <= 2, `${load} has ${length} of ${longest}`);
});

visit("a lesson that needs Lua is refused before it starts", async (visitor, page) => {
    assert.match(await visitor.type("LESSON 13"), /^error: a policy in Lua needs the installed lbsh, and lesson 13 has one\s*$/);
    assert.equal(await page.locator(".server").count(), 3);
    assert.doesNotMatch(await page.textContent("#menu-lessons"), /LESSON 13/);
});

visit("a picture can be read, and fills the window on a click or a key", async (visitor, page) => {
    const width = async (selector) => (await page.locator(selector).boundingBox()).width;
    await visitor.type("SET policy=ring\nPLOT ring");
    assert.ok((await width("#transcript svg")) > 900);
    await page.click("#transcript svg");
    assert.equal(await width("#enlarged svg"), 1366);
    await page.click("#enlarged svg");
    await page.waitForSelector("#enlarged", { state: "hidden" });
    await page.keyboard.press("Enter");
    await page.waitForSelector("#enlarged svg");
    await page.keyboard.press("Escape");
    await page.waitForSelector(".enlarge:focus");
    await visitor.type("PLOT ring to=ring.svg");
    await page.click("#transcript .preview");
    assert.equal(await width("#enlarged img"), 1366);
});

visit("a link shows the reports that were made since the last change", async (visitor, page) => {
    const share = async () => {
        await visitor.choose("File", "Copy a link");
        await visitor.sees(".entry:last-child", /it shows|no picture/);
        return (await page.inputValue(".entry:last-child .address")).slice(address.length);
    };
    const requests = Array.from({ length: 40 }, (_, index) => `CONNECT c${index} cat.jpg`).join("\n");
    await visitor.type(`SERVERS 4\nSET policy=ring points=3\nSTATUS\n${requests}`);
    for (const line of ["PLOT ring", "PLOT nonsense", "HELP PLOT", "KEYS 100 to=keys.csv  # mine"]) await visitor.type(line);
    const shared = await share();
    assert.match(decodeURIComponent(shared), /CONNECT c39 cat.jpg\nPLOT ring\nKEYS 100$/);
    await visitor.sees(".entry:last-child", /it shows: PLOT ring; KEYS 100/);

    await visitor.open(shared);
    assert.equal(await page.locator("#transcript table").count(), 1);
    await page.waitForFunction(() => document.querySelector("#transcript svg").getBoundingClientRect().bottom < innerHeight);
    assert.equal(await share(), shared);
    await visitor.type("STATS clear");
    assert.match(decodeURIComponent(await share()), /cat.jpg\nSTATS clear\n$/);
    await visitor.sees(".entry:last-child", /no picture or report/);
});

visit("files come in and go out, and their text stays text", async (visitor, page) => {
    const markup = "<img/src=x><b/id=bold>";
    await page.setInputFiles("#chooser", file("<i>my script.lb", `SERVERS 2\nECHO ${markup}\nCONNECT ${markup} o\nSTATUS\n`));
    await visitor.sees(".placement", markup);
    await visitor.open(link(`SERVERS 2\nECHO ${markup}\nCONNECT ${markup} o\nWHY\n${markup}`));
    await visitor.sees(".placement", markup);
    assert.equal(await page.locator("img, #bold").count(), 0);

    const [download] = await Promise.all([page.waitForEvent("download"), visitor.type("SAVE mine.lb")]);
    assert.equal(download.suggestedFilename(), "mine.lb");
    assert.equal(await page.innerText(".entry:last-child > :not(.echo)"), "Download mine.lb");
    assert.match(await readFile(await download.path(), "utf8"), /^SERVERS 2$/m);

    const dataTransfer = await page.evaluateHandle(() => {
        const transfer = new DataTransfer();
        transfer.items.add(new File(["backend web\n  server alpha 10.0.0.1:80\n  server beta 10.0.0.2:80\n"], "haproxy.cfg"));
        return transfer;
    });
    await page.dispatchEvent("#stage", "drop", { dataTransfer });
    await visitor.sees(".server", /beta/);
});

visit("a link leaves the visitor's own work alone", async (visitor, page) => {
    let downloads = 0;
    page.on("download", () => downloads++);
    await visitor.type("SERVERS 5\nCONNECT mine o1");
    await visitor.open(link("SERVERS 2\nCONNECT theirs o1\nSAVE unasked.lb"));
    await visitor.type("CONNECT added o2");
    await visitor.reload();
    assert.match(await visitor.type("LIST"), /theirs[^]*added/);
    assert.equal(downloads, 0);
    await visitor.type("LIVE");
    await page.click("#go-home");
    assert.match(await visitor.type("LIST"), /SERVERS 5\s+CONNECT mine o1\s*$/);

    await visitor.choose("File", "Copy a link");
    const shared = await page.inputValue(".address");
    await page.goto(address + link("SERVERS 7"));
    await visitor.sees(".server", /6/);
    await visitor.open(shared.slice(address.length));
    assert.match(await visitor.type("LIST"), /SERVERS 5\s+CONNECT mine o1\s*$/);
    await visitor.open("#script=ECHO%20100%%20sure%ff");
    await visitor.sees("#transcript", /100% sure/);
    await visitor.open();
    assert.match(await visitor.type("LIST"), /SERVERS 5\s+CONNECT mine o1\s*$/);
});

visit("a command that is stopped, or runs out of memory, leaves the state as it was", async (visitor, page) => {
    await visitor.type("CONNECT c1 o1");
    const before = await visitor.type("STATUS");
    await page.fill("#prompt", "TRAFFIC 2000000000 rate=1000 duration=exp(1ms)");
    await page.keyboard.press("Enter");
    await page.click("#stop");
    await visitor.settle();
    assert.equal(await visitor.type("STATUS"), before);
    assert.match(await visitor.type("SET workers=10 timeout=1s\nSERVERS 5000000\nCONNECT c2 o2"), /out of memory/);
    assert.equal(await visitor.type("STATUS"), before);
    assert.match(await visitor.type("3 2"), /starts a problem/);
    await page.keyboard.press("Escape");
    await visitor.sees("#prompt-text", /restart>/);
});

visit("it fits a phone, in the dark", async (visitor, page) => {
    const still = await picture(page);
    await page.tap("#start");
    await page.tap("#stage.viewing .server:last-child");
    await page.tap("#server-menu button:has-text('Crash')");
    await visitor.sees(".server:last-child", /crash/);
    assert.notEqual(await picture(page), still);
    await visitor.type("STATS");
    const overflow = await page.evaluate(() =>
        ["html", "main", "#scroller"].map((name) => document.querySelector(name)).map((box) => box.scrollWidth - box.clientWidth));
    assert.deepEqual(overflow, [0, 0, 0]);
    assert.match(await page.evaluate(() => getComputedStyle(document.body).backgroundColor), /^rgb\(\d\d, \d\d, \d\d\)$/);
}, { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true, colorScheme: "dark" });
