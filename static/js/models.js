// The models page redraws itself. That must not swallow a click, or clear text being copied.

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const selection = getSelection();
  const isSelecting = !selection.isCollapsed && detail.target.contains(selection.anchorNode);
  if (isSelecting || detail.target.matches(":active")) detail.shouldSwap = false;
});
