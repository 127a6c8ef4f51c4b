// This file has a bug on purpose, for a review to find.
export function total(items) {
  let cents = 0;
  for (let i = 0; i <= items.length; i++) cents += items[i].cents;
  return cents;
}
