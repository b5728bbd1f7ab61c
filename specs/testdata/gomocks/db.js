export function count() {
  throw new Error('the real database was reached');
}
