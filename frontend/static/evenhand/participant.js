// The pages work without this. It counts what the consent page names, and shows a slider's value.

const form = document.getElementById("answers");

function count(name) {
  const field = form.querySelector(`input[name=${name}]`);
  field.value = Number(field.value) + 1;
}

form.addEventListener("paste", () => count("pastes"));
document.addEventListener("visibilitychange", () => document.hidden && count("tab_leaves"));

for (const output of form.querySelectorAll("output")) {
  const slider = document.getElementById(output.htmlFor.value);
  const show = () => (output.value = Number(Number(slider.value).toFixed(2)));
  slider.addEventListener("input", show);
  show();
}

// An accidental reload keeps what has been entered on this page, in this tab alone.
const draftKey = `${location.pathname}${form.querySelector("input[name=page]").value}`;
const fields = [...form.querySelectorAll("input, select, textarea")];
const isTicked = (field) => field.type === "radio" || field.type === "checkbox";

try {
  const draft = JSON.parse(sessionStorage.getItem("draft"));
  if (draft?.key === draftKey) {
    fields.forEach((field, index) => {
      field[isTicked(field) ? "checked" : "value"] = draft.values[index];
      field.dispatchEvent(new Event("input"));
    });
  } else {
    sessionStorage.removeItem("draft");
  }
  form.addEventListener("input", () => {
    const values = fields.map((field) => (isTicked(field) ? field.checked : field.value));
    sessionStorage.setItem("draft", JSON.stringify({ key: draftKey, values }));
  });
} catch {
  // The browser allows no storage.
}
