// Enter saves from a comment too, and typing replaces a mark that is already there.
for (const comment of document.querySelectorAll("textarea")) {
  comment.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      comment.form.requestSubmit();
    }
  });
}
document.querySelector("input[autofocus]")?.select();
