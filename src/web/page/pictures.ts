/** A picture fills the window after a click, for a projector. */
import { button, byId, make } from "./dom";

const dialog = byId("enlarged", HTMLDialogElement);
dialog.addEventListener("click", () => dialog.close());
/* Here Escape only closes, and stops no work. */
dialog.addEventListener("keydown", (event) => event.stopPropagation());

/** A figure that holds the picture in a button. */
export function enlargeable(picture: Element): HTMLElement {
    const opener = button("enlarge", () => {
        dialog.querySelector("figure")?.replaceChildren(picture.cloneNode(true));
        dialog.showModal();
    }, picture, make("small", "", "Enlarge"));
    return make("figure", "", opener);
}
