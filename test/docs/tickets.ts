/** The scripted model's answer for a support ticket. */
export function labelOf(ticket: string) {
  const label = /charged|invoice/.test(ticket) ? "billing" : /crashes/.test(ticket) ? "bug" : "feature";
  return JSON.stringify({ label, urgent: /charged|crashes/.test(ticket) });
}
