// One save slot, in IndexedDB.

const STORE = "saves";
const SLOT = "latest";

async function inStore<T>(mode: IDBTransactionMode, use: (store: IDBObjectStore) => IDBRequest<T>): Promise<T> {
  const database = await new Promise<IDBDatabase>((resolve, reject) => {
    const opening = indexedDB.open("gull-harbour");
    opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  const transaction = database.transaction(STORE, mode);
  const request = use(transaction.objectStore(STORE));
  database.close();
  // A write is safe only once its whole transaction is.
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const writeSave = (bytes: Uint8Array): Promise<unknown> =>
  inStore("readwrite", (store) => store.put(bytes, SLOT));

export const readSave = (): Promise<Uint8Array | undefined> => inStore("readonly", (store) => store.get(SLOT));
