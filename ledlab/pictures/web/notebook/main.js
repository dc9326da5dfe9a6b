// A canvas as an anywidget. notebook/canvas_widget.py is the other end.

/** Nothing serves files here, so each module gets an address of its own. */
function addresses(sources) {
  const urls = {};
  for (const [path, source] of sources) {
    const linked = source.replace(/(?<=from ")[^"]+(?=";)/g, (needed) => urls[needed] ?? needed);
    urls[path] = URL.createObjectURL(new Blob([linked], { type: "text/javascript" }));
  }
  return urls;
}

async function render({ model, el }) {
  const [name, urls] = [model.get("name"), addresses(model.get("sources"))];
  const paths = ["shared/canvas.js", `${name}/main.js`];
  const [shared, main] = await Promise.all(paths.map((path) => import(urls[path])));
  const host = el.appendChild(document.createElement("div"));
  host.dataset.lmSuppressShortcuts = true; // or JupyterLab takes the arrow keys
  const shadow = shared.styledShadow(host, model.get("styles"));
  const show = shared.openCanvas(name, main.default, shadow, (outbox) => model.send(outbox));
  const draw = () => show(JSON.parse(model.get("shown").data), model.get("shown").revision);
  // A canvas measures itself, which it cannot do before the notebook has laid it out.
  const laidOut = new ResizeObserver(() => {
    if (!host.clientWidth) return;
    laidOut.disconnect();
    model.on("change:shown", draw);
    draw();
  });
  laidOut.observe(host);
  return () => {
    laidOut.disconnect();
    model.off("change:shown", draw);
    Object.values(urls).forEach(URL.revokeObjectURL);
  };
}

export default { render };
