// A sortable, filterable table. It draws a page of rows at a time, however many there are.
/* exported Table */
"use strict";

const FIRST_ROWS = 12;
const MORE_ROWS = 100;

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => (Node | string)[]} cell
 * @property {(row: Row) => number | string} [key] What it sorts by. NaN comes last.
 * @property {number} [width]
 * @property {boolean} [numeric]
 */

/**
 * A button that narrows the table to one kind of row.
 * @template Row
 * @typedef {object} Chip
 * @property {string} name
 * @property {string} tone
 * @property {(row: Row) => boolean} has
 * @property {number} [count] If it is not the number of those rows.
 */

/** @template Row */
class Table {
  /**
   * @param {string} name The page has the elements NAME-table and NAME-chips.
   * @param {Row[]} rows
   * @param {Column<Row>[]} columns
   * @param {Chip<Row>[]} chips
   * @param {(row: Row) => Node} [detail] What a click on a row reveals.
   */
  constructor(name, rows, columns, chips, detail) {
    this.rows = rows;
    this.columns = columns;
    this.chips = chips;
    this.detail = detail;
    /** @type {(row: Row) => boolean} */
    this.matches = () => true;
    /** @type {Chip<Row> | undefined} */
    this.pressed = undefined;
    this.body = html("tbody");
    this.pager = html("div", { class: "pager" });
    this.buttons = chips.map((chip) => this.chipButton(chip));
    byId(`${name}-chips`).append(...this.buttons);
    const head = html("thead", {}, html("tr", {}, ...columns.map((c) => this.heading(c))));
    const table = html("table", {}, head, this.body);
    byId(`${name}-table`).append(html("div", { class: "card" }, table, this.pager));
  }

  /** @param {Chip<Row>} chip */
  chipButton(chip) {
    const button = html("button", { class: chip.tone });
    button.addEventListener("click", () => {
      this.pressed = this.pressed === chip ? undefined : chip;
      this.show();
    });
    return button;
  }

  /** @param {Column<Row>} column */
  heading({ title, key, width, numeric }) {
    const cell = html("th", { class: numeric ? "number" : "" });
    cell.style.width = width ? `${width}px` : "";
    cell.append(key ? html("button", {}, title) : title);
    if (!key) return cell;
    cell.addEventListener("click", () => {
      const descending = cell.ariaSort ? cell.ariaSort === "ascending" : Boolean(numeric);
      for (const other of cell.parentElement?.children ?? []) other.ariaSort = null;
      cell.ariaSort = descending ? "descending" : "ascending";
      this.sort(key, descending ? -1 : 1);
    });
    return cell;
  }

  /**
   * @param {(row: Row) => number | string} key
   * @param {number} direction
   */
  sort(key, direction) {
    const keyed = this.rows.map((row) => ({ row, key: key(row) }));
    keyed.sort(
      (a, b) =>
        Number(Number.isNaN(a.key)) - Number(Number.isNaN(b.key)) ||
        direction * (Number(a.key > b.key) - Number(a.key < b.key)),
    );
    this.rows = keyed.map(({ row }) => row);
    this.show();
  }

  /** @param {(row: Row) => boolean} matches */
  filter(matches) {
    this.matches = matches;
    this.show();
  }

  show() {
    const rows = this.rows.filter(this.matches);
    this.chips.forEach((chip, index) => {
      const button = this.buttons[index];
      const found = rows.filter(chip.has).length;
      button.replaceChildren(html("b", {}, formatCount(chip.count ?? found)), ` ${chip.name}`);
      button.ariaPressed = String(chip === this.pressed);
      button.disabled = found === 0 && chip !== this.pressed;
    });
    this.body.replaceChildren();
    this.showRange(this.pressed ? rows.filter(this.pressed.has) : rows, 0, FIRST_ROWS);
  }

  /**
   * @param {Row[]} rows
   * @param {number} start
   * @param {number} end
   */
  showRange(rows, start, end) {
    this.body.append(...rows.slice(start, end).map((row) => this.line(row)));
    const shown = formatCount(Math.min(end, rows.length));
    this.pager.textContent = rows.length ? `${shown} of ${formatCount(rows.length)}` : "None";
    if (end >= rows.length) return;
    const more = this.pager.appendChild(html("button", {}, "Show more"));
    more.addEventListener("click", () => this.showRange(rows, end, end + MORE_ROWS));
  }

  /** @param {Row} row */
  line(row) {
    const { columns, detail } = this;
    const cells = columns.map((c) =>
      html("td", { class: c.numeric ? "number" : "" }, ...c.cell(row)),
    );
    if (!detail) return html("tr", {}, ...cells);
    const line = html("tr", { tabindex: 0, "aria-expanded": "false" }, ...cells);
    const toggle = () => {
      const opening = line.ariaExpanded === "false";
      line.ariaExpanded = String(opening);
      if (!opening) return line.nextElementSibling?.remove();
      const cell = html("td", { colspan: columns.length }, detail(row));
      line.after(html("tr", { class: "detail" }, cell));
    };
    line.addEventListener("click", toggle);
    line.addEventListener("keydown", (event) => event.key === "Enter" && toggle());
    return line;
  }
}
