// The drawings: runs as dots, trends, and the archive's traces by label.
/* exported runDots, sparkline, trendChart, healthChart, stepChange, stepTone */
"use strict";

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const CHART = { width: 1160, left: 76, right: 1148 };

/** @typedef {(value: number) => number} Scale */

/**
 * @param {number} low
 * @param {number} high
 * @param {number} from
 * @param {number} to
 * @returns {Scale}
 */
function scale(low, high, from, to) {
  return (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
}

/**
 * A scale that spans at least a fifth of the values' size, so that calm metrics look calm.
 * @param {number} low
 * @param {number} high
 * @param {number} from
 * @param {number} to
 */
function valueScale(low, high, from, to) {
  const margin = Math.max(0, Math.abs(low + high) / 10 - (high - low)) / 2;
  return scale(low - margin, high + margin, from, to);
}

/**
 * Base runs above, new runs below, and a tick at each median.
 * @param {Difference} row
 */
function runDots(row) {
  const all = [...row.base_values, ...row.new_values].sort((a, b) => a - b);
  const x = valueScale(all[0], all[all.length - 1], 36, 204);
  const svg = drawing(210, 34, `${row.base_values.length} and ${row.new_values.length} runs`);
  const newTone = row.verdict === "same" ? "neutral" : row.verdict;
  for (const { name, values, median, tone, y } of [
    { name: "base", values: row.base_values, median: row.base, tone: "base", y: 9 },
    { name: "new", values: row.new_values, median: row.new, tone: newTone, y: 25 },
  ]) {
    draw(svg, "text", { x: 0, y: y + 3 }, name);
    draw(svg, "line", { class: "rule", x1: 32, x2: 208, y1: y, y2: y });
    values.forEach((value, index) => {
      const cy = y + ((index % 3) - 1) * 2; // So that equal runs stay apart.
      const dot = draw(svg, "circle", { class: `run ${tone}`, cx: x(value), cy, r: 3 });
      draw(dot, "title", {}, formatValue(value, row.unit));
    });
    if (median === null) continue;
    draw(svg, "line", { class: "level", x1: x(median), x2: x(median), y1: y - 7, y2: y + 7 });
  }
  return svg;
}

/**
 * The median at each label that has one. The digits count in ratios if all values are positive.
 * @param {Trend} trend
 */
function trendPoints({ points, first, low, high }) {
  /** @type {Map<number, number>} */
  const medians = new Map();
  for (let at = 0; at < points.length; at += 2) {
    if (points[at] === ".") continue;
    const share = (DIGITS.indexOf(points[at]) * 64 + DIGITS.indexOf(points[at + 1])) / 4095;
    medians.set(first + at / 2, low > 0 ? low * (high / low) ** share : low + (high - low) * share);
  }
  return medians;
}

/** @param {Step} step */
function stepChange(step) {
  return (step.after - step.before) / Math.abs(step.before);
}

/**
 * @param {Trend} trend
 * @param {Step} step
 */
function stepTone(trend, step) {
  if (trend.better === "neither") return "neutral";
  return step.after > step.before === (trend.better === "lower") ? "regressed" : "improved";
}

/**
 * @param {SVGSVGElement} svg
 * @param {Trend} trend
 * @param {Scale} x
 * @param {Scale} y
 * @param {number} top
 * @param {number} bottom
 */
function drawTrend(svg, trend, x, y, top, bottom) {
  const medians = trendPoints(trend);
  let path = "";
  for (const [label, median] of medians) {
    const place = `${x(label).toFixed(1)} ${y(median).toFixed(1)}`;
    path += medians.has(label - 1) ? `L${place}` : `M${place}h0`;
  }
  draw(svg, "path", { class: "curve", d: path, "stroke-width": medians.size > 100 ? 1 : 1.6 });
  for (const step of trend.steps) {
    const tone = stepTone(trend, step);
    const at = x(step.label);
    draw(svg, "line", { class: `step ${tone}`, x1: at, x2: at, y1: top, y2: bottom });
    draw(svg, "circle", {
      class: tone,
      cx: at,
      cy: y(medians.get(step.label) ?? step.after),
      r: 3,
    });
  }
  return medians;
}

/**
 * @param {Trend} trend
 * @param {Report["labels"]} labels
 */
function sparkline(trend, labels) {
  const svg = drawing(330, 34, `trend with ${counted(trend.steps.length, "change point")}`);
  const x = scale(0, labels.length - 1, 3, 327);
  drawTrend(svg, trend, x, valueScale(trend.low, trend.high, 31, 3), 0, 34);
  return svg;
}

/**
 * Names some labels under a chart, and describes the one under the pointer above it.
 * @param {SVGSVGElement} svg
 * @param {Report["labels"]} labels
 * @param {Scale} x
 * @param {(label: number) => string} describe
 * @param {number} shown The label described at first.
 */
function labelledFigure(svg, labels, x, describe, shown) {
  const { height } = svg.viewBox.baseVal;
  const last = labels.length - 1;
  for (let label = last; label >= 0; label -= Math.ceil(labels.length / 7)) {
    const { name } = labels[label];
    const anchor = x(label) > CHART.right - 60 ? "end" : "middle";
    const text = name.length > 22 ? `${name.slice(0, 21)}…` : name;
    draw(svg, "text", { x: x(label), y: height - 6, "text-anchor": anchor }, text);
  }
  const cursor = draw(svg, "line", { class: "step base", y1: 0, y2: height - 22 });
  const caption = html("figcaption");
  /** @param {number} label */
  const show = (label) => {
    cursor.setAttribute("transform", `translate(${x(label)})`);
    const { name, recorded_at } = labels[label];
    caption.textContent = [name, `recorded ${recorded_at.slice(0, 16)} UTC`, describe(label)]
      .filter(Boolean)
      .join(" · ");
  };
  svg.addEventListener("pointermove", (event) => {
    const box = svg.getBoundingClientRect();
    const at = ((event.clientX - box.left) * CHART.width) / box.width;
    show(Math.max(0, Math.min(last, Math.round(scale(x(0), x(last), 0, last)(at)))));
  });
  show(shown);
  return html("figure", {}, caption, svg);
}

/**
 * @param {SVGSVGElement} svg
 * @param {number} y
 * @param {string} text
 */
function drawGridLine(svg, y, text) {
  draw(svg, "line", { class: "rule", x1: CHART.left, x2: CHART.right, y1: y, y2: y });
  draw(svg, "text", { x: CHART.left - 8, y: y + 4, "text-anchor": "end" }, text);
}

/**
 * @param {Trend} trend
 * @param {Report["labels"]} labels
 */
function trendChart(trend, labels) {
  const svg = drawing(CHART.width, 190, `${trend.metric} of ${trend.subject} by label`);
  const x = scale(0, labels.length - 1, CHART.left, CHART.right);
  const y = scale(trend.low, trend.high, 160, 24);
  for (const value of new Set([trend.low, (trend.low + trend.high) / 2, trend.high])) {
    drawGridLine(svg, y(value), formatValue(value, trend.unit));
  }
  const medians = drawTrend(svg, trend, x, y, 16, 168);
  if (medians.size <= 60) {
    for (const [label, median] of medians)
      draw(svg, "circle", { cx: x(label), cy: y(median), r: 2 });
  }
  for (const step of trend.steps) {
    const place = { x: x(step.label), y: 11, "text-anchor": "end" };
    const tone = `toned ${stepTone(trend, step)}`;
    draw(svg, "text", { class: tone, ...place }, formatChange(stepChange(step)));
  }
  /** @param {number} label */
  const describe = (label) =>
    medians.has(label)
      ? `median ${formatValue(medians.get(label) ?? null, trend.unit)}`
      : "no runs";
  return labelledFigure(svg, labels, x, describe, trend.first + trend.points.length / 2 - 1);
}

/**
 * A bar for each label, of its traces by status.
 * @param {Report} report
 * @param {Map<string, string>} tones Of each status, in stacking order.
 */
function healthChart({ labels, counts }, tones) {
  /** @type {Map<string | null, Report["counts"]>} */
  const byLabel = new Map(labels.map(({ name }) => [name, []]));
  for (const count of counts) byLabel.get(count.label)?.push(count);
  const order = [...tones.keys()];
  const stacks = [...byLabel.values()];
  let most = 1;
  for (const stack of stacks) {
    stack.sort((a, b) => order.indexOf(a.status) - order.indexOf(b.status));
    most = Math.max(
      most,
      stack.reduce((sum, count) => sum + count.traces, 0),
    );
  }
  const svg = drawing(CHART.width, 120, "traces by label and status");
  const x = scale(-0.5, labels.length - 0.5, CHART.left, CHART.right);
  const y = scale(0, most, 96, 8);
  const width = Math.min(48, (x(1) - x(0)) * 0.8);
  drawGridLine(svg, y(most), counted(most, "trace"));
  drawGridLine(svg, y(0), "0");
  stacks.forEach((stack, label) => {
    let below = 0;
    for (const { status, traces } of stack) {
      below += traces;
      const box = { x: x(label) - width / 2, y: y(below), width, height: y(0) - y(traces) };
      const opacity = status === "ok" ? 0.35 : 1;
      draw(svg, "rect", { class: `bar ${tones.get(status)}`, opacity, ...box });
    }
  });
  /** @param {number} label */
  const describe = (label) => stacks[label].map((c) => `${c.traces} ${c.status}`).join(", ");
  return labelledFigure(svg, labels, x, describe, labels.length - 1);
}
