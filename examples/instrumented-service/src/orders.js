import { Table } from './table.js';

const orders = new Table({ 1: { plant: 'fern', count: 3 } });
const plants = new Table({ fern: { price: 12 } });

/** @param {string} id */
export async function describeOrder(id) {
  const { plant, count } = await orders.find(id);
  const { price } = await plants.find(plant);
  return { plant, count, total: count * price };
}
