export const addTax = (cents, rate) => Math.round(cents * (1 + rate));
