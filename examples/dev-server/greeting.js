// This module does not use import.meta.hot. An edit re-evaluates it, routes.js and server.js, and the port stays open.
export const greeting = 'Good morning.';
