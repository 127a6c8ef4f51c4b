// A call's terms are how its answers are checked, and where those that fail go next. `check` and `judge.rubric` are
// version numbers, and a route is a model with an endpoint, which is null for the task's own.
import { ENDPOINTS } from "./scenario.mjs";

/** Of a check function. */
const TIMEOUT_SECONDS = 20;

/** Terms as a scenario draws them, with the models named. */
export function termsOf({ check, judge, retries, escalateTo }) {
  return {
    check: check ? 1 : null,
    judge: judge && { rubric: 1, route: judge.ownRoute ? null : { model: "judge", endpoint: judge.endpoint } },
    retries,
    escalateTo: escalateTo.map((endpoint, at) => ({ model: `big${at}`, endpoint })),
  };
}

/** With one thing changed. A resume can add a check or replace one, and can't take one away. */
export function revised(terms, pick) {
  const { check, judge, retries, escalateTo } = terms;
  const endpoint = [null, ...ENDPOINTS][Math.floor(pick / 7) % 4];
  const changes = [
    { check: check === 1 ? 2 : 1 },
    { judge: { route: null, ...judge, rubric: judge?.rubric === 1 ? 2 : 1 } },
    { judge: { rubric: 1, ...judge, route: { model: "judge", endpoint } } },
    { retries: (retries + 1) % 3 },
    { escalateTo: escalateTo.slice(1) },
    { escalateTo: [{ model: "big2", endpoint }, ...escalateTo.slice(0, 1)] },
  ];
  return { ...terms, ...changes[pick % changes.length] };
}

/** The options of a call. With `onlyCheck`, just what the store can't keep. */
export function optionsOf({ check, judge, retries, escalateTo }, run, onlyCheck = false) {
  // The engine tells two functions apart by their source.
  const functions = { 1: (entry, context) => run(1, entry, context), 2: (entry, context) => run(2, entry, context) };
  const given = check === null ? {} : { check: functions[check] };
  if (onlyCheck) return check === null ? {} : { accept: given };
  const routeOf = ({ model, endpoint }) => (endpoint === null ? model : { provider: endpoint, model });
  if (judge) given.judge = { rubric: `rubric ${judge.rubric}`, ...(judge.route && { route: routeOf(judge.route) }) };
  return { accept: { ...given, retries, timeout_seconds: TIMEOUT_SECONDS }, escalateTo: escalateTo.map(routeOf) };
}

/** The checks in the order that they run, by names that differ whenever the checks do. `model` and `endpoint` are the task's own. */
export function checkNames({ check, judge }, model, endpoint) {
  const names = {};
  if (check !== null) names.check = `check ${check}`;
  const by = judge?.route ? `${judge.route.model} at ${judge.route.endpoint ?? endpoint}` : model;
  if (judge) names.judge = `rubric ${judge.rubric} by ${by}`;
  return names;
}
