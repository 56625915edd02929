// Fills the page's sections from the report's data.
"use strict";

/** @type {Verdict[]} */
const VERDICTS = ["regressed", "improved", "unknown", "same"];

const STATUS_TONES = new Map([
  ["ok", "ok"],
  ["had failures", "neutral"],
  ["damaged", "damaged"],
  ["failed", "failed"],
  ["skipped", "skipped"],
]);

/** @typedef {{benchmark: string | null, story: string | null}} InStory */

/** @param {InStory} row */
function storyName({ benchmark, story }) {
  return [benchmark, story].filter(Boolean).join(" / ") || "(no story)";
}

/** @param {Series} series */
function seriesName(series) {
  return `${storyName(series)}\n${series.metric}\n${series.subject}\n${series.unit}`;
}

/** @type {Column<Series>} */
const NAME_COLUMN = {
  title: "Metric and subject",
  key: (row) => `${row.metric}\n${row.subject}`,
  cell: (row) => [html("span", { class: "name" }, row.metric), html("small", {}, row.subject)],
};

/** @type {Column<InStory>} */
const STORY_COLUMN = {
  title: "Story",
  width: 150,
  key: storyName,
  cell: (row) => [row.story ?? "–", html("small", {}, row.benchmark ?? "")],
};

/**
 * @template {Series} Row
 * @param {string} title
 * @param {(row: Row) => number | null} value
 * @returns {Column<Row>}
 */
function valueColumn(title, value) {
  const key = (/** @type {Row} */ row) => value(row) ?? NaN;
  return {
    title,
    width: 104,
    numeric: true,
    key,
    cell: (row) => [formatValue(value(row), row.unit)],
  };
}

/**
 * @param {string} text
 * @param {string} tone
 */
function badge(text, tone = text) {
  return html("span", { class: `badge ${tone}` }, text);
}

/** @param {Difference} row JSON has no infinity, so a change from zero comes as null. */
function changeOf(row) {
  return row.change ?? ((row.new ?? NaN) - (row.base ?? NaN)) * Infinity;
}

/** @param {Difference} row */
function changeCell(row) {
  const { change_low: low, change_high: high } = row;
  const range =
    low === null || high === null ? "" : `${formatChange(low)} to ${formatChange(high)}`;
  const change = html("span", { class: `toned ${row.verdict}` }, formatChange(changeOf(row)));
  return [change, html("small", {}, range)];
}

/** @param {number | null} p */
function formatP(p) {
  return p === null ? "–" : p < 0.001 ? "<0.001" : p.toFixed(3);
}

/** @param {Report} report */
function verdictTable(report) {
  /** @type {Column<Difference>[]} */
  const columns = [
    {
      title: "Verdict",
      width: 104,
      key: (row) => VERDICTS.indexOf(row.verdict),
      cell: (row) => [badge(row.verdict)],
    },
    {
      ...NAME_COLUMN,
      cell: (row) => [
        html("span", { class: "name" }, row.metric),
        html("small", {}, row.subject, " ", html("i", { class: row.verdict }, row.note ?? "")),
      ],
    },
    STORY_COLUMN,
    { title: "Runs", width: 234, cell: (row) => [runDots(row)] },
    valueColumn("Base", (row) => row.base),
    valueColumn("New", (row) => row.new),
    { title: "Change, 95% CI", width: 156, numeric: true, key: changeOf, cell: changeCell },
    {
      title: "p",
      width: 78,
      numeric: true,
      key: (row) => row.p ?? NaN,
      cell: (row) => [formatP(row.p)],
    },
  ];
  /** @type {Chip<Difference>[]} */
  const chips = VERDICTS.map((name) => ({ name, tone: name, has: (row) => row.verdict === name }));
  return new Table("verdict", report.comparison?.differences ?? [], columns, chips, (row) => {
    const trend = report.trends.find(
      (t) => t.subject === row.subject && seriesName(t) === seriesName(row),
    );
    return trend ? trendChart(trend, report.labels) : new Text();
  });
}

/** @param {Report} report */
function trendTable({ trends, labels }) {
  /** @param {Trend} trend */
  const lastStep = (trend) => trend.steps.at(-1);
  /** @param {Trend} trend */
  const lastChange = (trend) => trend.steps.slice(-1).map(stepChange)[0] ?? NaN;
  /** @param {Trend} trend */
  const stepCell = (trend) => {
    const step = lastStep(trend);
    if (!step) return ["–"];
    const tone = `toned ${stepTone(trend, step)}`;
    const change = html("span", { class: tone }, formatChange(stepChange(step)));
    return [change, html("small", {}, `at ${labels[step.label].name}`)];
  };
  /** @type {Column<Trend>[]} */
  const columns = [
    NAME_COLUMN,
    STORY_COLUMN,
    {
      title: `Median over ${counted(labels.length, "label")}`,
      width: 354,
      cell: (t) => [sparkline(t, labels)],
    },
    valueColumn("Latest", (trend) => trend.latest),
    { title: "Last change point", width: 176, numeric: true, key: lastChange, cell: stepCell },
  ];
  /** @type {Chip<Trend>[]} */
  const chips = [
    { name: "with change points", tone: "neutral", has: (trend) => trend.steps.length > 0 },
    { name: "steady", tone: "same", has: (trend) => trend.steps.length === 0 },
  ];
  // The most recent change first; metrics with no direction after the others.
  const rows = [...trends].sort(
    (a, b) =>
      Number(a.better === "neither") - Number(b.better === "neither") ||
      (lastStep(b)?.label ?? -1) - (lastStep(a)?.label ?? -1) ||
      Math.abs(lastChange(b)) - Math.abs(lastChange(a)),
  );
  return new Table("trend", rows, columns, chips, (trend) => trendChart(trend, labels));
}

/** @param {Report["counts"]} counts */
function countTraces(counts) {
  return counts.reduce((sum, count) => sum + count.traces, 0);
}

/** @param {Report} report */
function troubleTable({ counts, troubles }) {
  /** @type {Column<Trouble>[]} */
  const columns = [
    {
      title: "Status",
      width: 124,
      key: (row) => row.status,
      cell: (row) => [badge(row.status, STATUS_TONES.get(row.status))],
    },
    {
      title: "Trace that is not ok",
      key: (row) => row.source,
      cell: (row) => [row.source, html("small", {}, row.error ?? "")],
    },
    STORY_COLUMN,
    {
      title: "Label",
      width: 176,
      key: (row) => row.label ?? "",
      cell: (row) => [row.label ?? "–"],
    },
  ];
  /** @type {Chip<Trouble>[]} */
  const chips = [...STATUS_TONES].map(([name, tone]) => ({
    name,
    tone,
    has: (row) => row.status === name,
    count: countTraces(counts.filter((count) => count.status === name)),
  }));
  return new Table("health", troubles, columns, chips);
}

/**
 * @param {NonNullable<Report["comparison"]>} comparison
 * @returns {[text: string, tone: string]}
 */
function headline({ differences, gaps }) {
  const regressed = differences.filter((row) => row.verdict === "regressed");
  const stories = counted(new Set(regressed.map(storyName)).size, "story", "stories");
  if (regressed.length)
    return [`${counted(regressed.length, "regression")} in ${stories}`, "regressed"];
  if (gaps.length)
    return [`${counted(gaps.length, "story", "stories")} could not be judged`, "unknown"];
  return ["No regression found", "improved"];
}

/** @param {Report} report */
function showHeader({ archive, comparison, counts, labels, threshold, version }) {
  const size = `${counted(countTraces(counts), "trace")} · ${counted(labels.length, "label")}`;
  byId("archive").textContent = `${archive} · ${size}`;
  byId("footer").textContent = `${version} · Select a row to see its history.`;
  byId("verdicts").hidden = !comparison;
  const [text, tone] = comparison ? headline(comparison) : ["Nothing to compare yet", "unknown"];
  document.title = `${text} · ${archive}`;
  byId("headline").textContent = text;
  byId("headline").className = tone;
  if (!comparison) {
    byId("summary").append(
      "Verdicts need two labels, such as from tracemill batch --tag label=NAME.",
    );
    return;
  }
  byId("summary").append(
    html("b", {}, comparison.new),
    " against ",
    html("b", {}, comparison.base),
    `. Changes under ${formatValue(threshold * 100, "")}% count as the same.`,
    comparison.left_out ? ` ${counted(comparison.left_out, "run")} left out: see Health.` : "",
  );
  for (const gap of comparison.gaps) {
    byId("gaps").append(html("li", {}, html("b", {}, storyName(gap)), `: ${gap.problem}`));
  }
}

/**
 * @param {string} id
 * @param {string[]} values
 */
function fillSelect(id, values) {
  const select = /** @type {HTMLSelectElement} */ (byId(id));
  for (const value of [...new Set(values)].sort()) select.add(new Option(value, value));
  return select;
}

/** @param {Report} report */
function showReport(report) {
  showHeader(report);
  const verdicts = verdictTable(report);
  const trends = trendTable(report);
  const troubles = troubleTable(report);
  byId("health-chart").hidden = report.labels.length === 0;
  if (report.labels.length) byId("health-chart").append(healthChart(report, STATUS_TONES));

  const search = /** @type {HTMLInputElement} */ (byId("search"));
  const story = fillSelect("story", [...report.trends, ...report.troubles].map(storyName));
  const metric = fillSelect(
    "metric",
    report.trends.map((trend) => trend.metric),
  );
  const applyFilters = () => {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const [wantedStory, wantedMetric] = [story.value, metric.value];
    /** @type {(row: InStory, text: string) => boolean} */
    const matches = (row, text) =>
      (!wantedStory || storyName(row) === wantedStory) &&
      words.every((word) => text.toLowerCase().includes(word));
    /** @param {Series} row */
    const seriesMatches = (row) =>
      (!wantedMetric || row.metric === wantedMetric) && matches(row, seriesName(row));
    verdicts.filter(seriesMatches);
    trends.filter(seriesMatches);
    troubles.filter((row) =>
      matches(row, [storyName(row), row.source, row.label, row.error].join("\n")),
    );
  };
  for (const control of [search, story, metric]) control.addEventListener("input", applyFilters);
  applyFilters();
}

showReport(JSON.parse(byId("data").textContent ?? ""));
