// This module accepts its own updates, so an edit re-evaluates no other module. Its importers see the new export.
export const climate = { celsius: 21, seconds: import.meta.hot?.data.seconds ?? 0 };

// The timer is cancelled when this version of the module is replaced.
setInterval(() => climate.seconds++, 1000);

import.meta.hot?.accept();
import.meta.hot?.dispose((data) => {
  data.seconds = climate.seconds;
});
