// Ways for a question to reach a person who is looking at something else.
import { gist, projectName, type Question } from "./api.ts";
import { button, h } from "./dom.ts";
import { settingsOf } from "./memory.ts";

const announced = new Set<string>();

export const canNotify: boolean = "Notification" in window;

export function announce(question: Question, onClick: () => void): void {
  if (announced.has(question.id)) return;
  announced.add(question.id);
  if (!canNotify || Notification.permission !== "granted" || !settingsOf(question).get().notify) return;
  try {
    // The tag makes one notification of those that several tabs raise.
    const notice = new Notification(`A question about ${projectName(question)}`, {
      body: gist(question),
      tag: question.id,
    });
    notice.addEventListener("click", () => {
      window.focus();
      onClick();
    });
  } catch {
    // Phones allow notifications only from a service worker.
  }
}

/** Moves the whole app into a window that stays on top, and back when that closes. */
export function popOutButton(app: HTMLElement): HTMLElement | undefined {
  const { documentPictureInPicture } = window;
  if (!documentPictureInPicture) return undefined;

  const popOut = async (): Promise<void> => {
    const small = await documentPictureInPicture.requestWindow({ width: 460, height: 620 });
    const { documentElement, head, body } = small.document;
    const back = button("Bring it back", () => small.close());
    const note = h("main", { class: "app" }, h("h1", {}, "The question is in its own window"), h("p", {}, back));
    documentElement.lang = "en";
    documentElement.dataset.theme = document.documentElement.dataset.theme;
    small.document.title = document.title;
    head.append(h("link", { rel: "stylesheet", href: `${location.origin}/answer-page/styles.css` }));
    app.replaceWith(note);
    body.append(app);
    control.hidden = true;
    app.querySelector("textarea")?.focus();
    small.addEventListener("pagehide", () => {
      note.replaceWith(app);
      control.hidden = false;
    });
  };
  const control = button("Pop out", popOut, { class: "quiet", title: "Keep it above other windows" });
  return control;
}
