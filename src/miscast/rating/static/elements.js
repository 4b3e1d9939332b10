// The scripts in this folder are joined into one, in the order that page.py gives.

const byId = (id) => document.getElementById(id);

/** The only way that anything from a study enters the page, and it enters as text. */
function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made.addEventListener(name, value);
    else if (value != null) made.setAttribute(name, value);
  }
  made.append(...children.filter(Boolean));
  return made;
}

function notify(message) {
  byId("notice").textContent = message;
  byId("notice").hidden = !message;
}

const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
