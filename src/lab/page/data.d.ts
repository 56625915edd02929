// The JSON that report.c writes into the page.

type Verdict = "regressed" | "improved" | "unknown" | "same";

interface Series {
  benchmark: string | null;
  story: string | null;
  metric: string;
  subject: string;
  unit: string;
  better: "lower" | "higher" | "neither";
}

/** A row of `tracemill compare --format json`. */
interface Difference extends Series {
  base: number | null;
  new: number | null;
  change: number | null;
  change_low: number | null;
  change_high: number | null;
  p: number | null;
  verdict: Verdict;
  note: string | null;
  base_values: number[];
  new_values: number[];
}

interface Step {
  label: number;
  before: number;
  after: number;
}

interface Trend extends Series {
  latest: number;
  low: number;
  high: number;
  /** The label of the first point. */
  first: number;
  /** Two base64 digits for each label, from `low` to `high`; ".." where there is no run. */
  points: string;
  steps: Step[];
}

interface Trouble {
  source: string;
  benchmark: string | null;
  story: string | null;
  label: string | null;
  status: string;
  error: string | null;
}

interface Report {
  archive: string;
  version: string;
  threshold: number;
  /** In time order. */
  labels: { name: string; recorded_at: string }[];
  comparison: {
    base: string;
    new: string;
    left_out: number;
    gaps: { benchmark: string | null; story: string | null; problem: string }[];
    differences: Difference[];
  } | null;
  trends: Trend[];
  counts: { label: string | null; status: string; traces: number }[];
  troubles: Trouble[];
}
