import { signal } from "@preact/signals";

export const darkMode = signal(false);

/** TensorBoard's toggle shows only as a class on its body; `prefers-color-scheme` ignores it. */
export function followTheme(): void {
  const hostBody = window.parent.document.body;
  const update = () => {
    const dark = hostBody.classList.contains("dark-mode");
    // The attribute comes first, because canvases read the CSS tokens when the signal changes.
    document.documentElement.dataset.theme = dark ? "dark" : "light";
    darkMode.value = dark;
  };
  new MutationObserver(update).observe(hostBody, { attributeFilter: ["class"] });
  update();
}
