// The 2-D picture: the points, with lines, curves or slices of hyperplanes to drag over them.

import { html, legend, put } from "../shared/dom.js";
import { Plot, extent } from "../shared/plot.js";
import { plus, scaled } from "../shared/vectors.js";
import { aboutCloud, paintCloud, paintGaussian, radii } from "./cloud.js";
import { PointEditor } from "./point_editor.js";
import { Curve, Line, Threshold } from "./strokes.js";

export class Slice {
  caption = html("span");

  constructor(scene) {
    const { data } = scene;
    this.scene = scene;
    this.plot = new Plot(() => this.update(true)).navigable();
    const classes = data.classNames ? legend(data.classNames, data.colours.classes) : "";
    const footer = html("figcaption", {}, this.caption, classes);
    this.node = html("figure", { class: "main" }, this.plot.node, footer);
    const Straight = data.thresholds ? Threshold : Line;
    const Shape = data.degree > 1 ? Curve : Straight;
    this.parts = data.models.map((_, index) => new Shape(scene, this.plot, index));
    if (data.movableOrigin) this.parts.push(originHandle(scene, this.plot));
    if (data.editable && data.settings.gaussian) this.parts.push(gaussianHandles(scene, this.plot));
    else if (data.editable) this.parts.push(new PointEditor(scene, this.plot, footer));
  }

  frame() {
    const { columns, data } = this.scene;
    const [x, y] = data.axes.map((axis, i) =>
      extent([...extent(columns[axis], 0), ...data.include[i]], 0.12),
    );
    // Right angles look right only on equal scales, which suit a cloud that is not tall or flat.
    const aspect = (x[1] - x[0]) / (y[1] - y[0]);
    const equal = data.madeUp || (data.view === "lines" && aspect > 0.8 && aspect < 5);
    const [xLabel, yLabel] = data.axes.map((axis) => data.labels[axis]);
    this.plot.show({ x, y, equal, xLabel, yLabel });
  }

  update(pointsMoved) {
    const { scene, plot } = this;
    if (!plot.width) return;
    const [across, up] = scene.data.axes;
    if (pointsMoved)
      plot.placeDots(scene.columns[across], scene.columns[up], { radius: radii(scene) });
    const context = plot.context();
    paintCloud(scene, plot.dots, context);
    if (scene.data.settings.gaussian) {
      paintGaussian(scene, context, (point) => [plot.x(point[across]), plot.y(point[up])]);
    }
    for (const part of this.parts) part.update();
    const lost = scene.data.models.filter((_, i) => this.parts[i].lost).map(({ name }) => name);
    const whereabouts = `Outside the picture: ${lost.join(", ")}. Zoom out to look.`;
    this.caption.textContent = lost.length ? whereabouts : aboutCloud(scene);
  }
}

const inData = (plot, dx, dy) => [dx / plot.xScale, -dy / plot.yScale];

/** The picture stays still while the axes move under it. */
function originHandle(scene, plot) {
  const move = (dx, dy) => {
    scene.translate(scaled(inData(plot, dx, dy), -1));
    plot.pan(dx, dy);
  };
  const node = scene.handle("The origin", scene.data.colours.dual_euclidean, "solid", move);
  plot.area.append(node);
  return { update: () => put(node, plot.pixel([0, 0])) };
}

/** The Gaussian is mean + z₁ r₁ + z₂ r₂; its handles sit at the mean and at mean + 2 rᵢ. */
function gaussianHandles(scene, plot) {
  const rows = () => [scene.moments.mean, ...scene.moments.root];
  const nodes = ["Centre", "First axis", "Second axis"].map((name, row) => {
    const move = (dx, dy) => {
      scene.normal = rows().with(row, plus(rows()[row], inData(plot, dx, dy), row ? 0.5 : 1));
      scene.pointsChanged();
    };
    return scene.handle(`${name} of the Gaussian`, scene.data.colours.d_q, "square", move);
  });
  plot.area.append(...nodes);
  const update = () => {
    const [mean, ...root] = rows();
    const places = [mean, ...root.map((row) => plus(mean, row, 2))];
    for (const [i, at] of places.entries()) put(nodes[i], plot.pixel(at));
  };
  return { update };
}
