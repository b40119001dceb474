// What this browser tab remembers. It lasts through a reload and a restart of the server, and ends with the tab.

const held = new Map();

export function recall(key, otherwise) {
  try {
    if (!held.has(key)) held.set(key, JSON.parse(sessionStorage.getItem(`depicted.${key}`)));
  } catch {
    // An embedding page may forbid storage.
  }
  return held.get(key) ?? otherwise;
}

// False if it will not last through a reload.
export function remember(key, value) {
  held.set(key, value);
  try {
    sessionStorage.removeItem(`depicted.${key}`);
    if (value !== null) sessionStorage.setItem(`depicted.${key}`, JSON.stringify(value));
    return true;
  } catch {
    return false;
  }
}

const recalled = new Set();

// Null after the first time on this page.
export function recallOnce(key, otherwise) {
  if (recalled.has(key)) return null;
  recalled.add(key);
  return recall(key, otherwise);
}
