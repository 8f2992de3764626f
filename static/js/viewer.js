// The photo on a result's page, with the controls around it.
import { download } from "./annotated.js";
import { enableOutlines } from "./outlines.js";
import { enableSelection } from "./selection.js";
import { enableZoom } from "./zoom.js";

const byId = (id) => document.getElementById(id);

function enableViewer() {
  const [frame, form] = [byId("frame"), byId("search")];
  if (!frame) return;
  enableSelection(frame, form);
  enableOutlines(frame, byId("counts"));
  enableZoom(byId("pane"), frame, byId("zoom-in"), byId("zoom-out"));
  byId("download").addEventListener("click", () => download(frame));
  // Whoever chooses how the label map is made wants to see it. With no layer chosen, the server shows the vote.
  form.elements.pyramid_levels?.addEventListener("change", () => {
    for (const layer of form.elements.layer) layer.checked = layer.value === "labels";
  });
}

enableViewer();
document.addEventListener("htmx:afterSettle", ({ target }) => target.id === "search" && enableViewer());
