// Reads and writes one origin's part of a saved login. A database's value that JSON cannot hold is in Playwright's
// tagged form: {d: date}, {a: [items], id}, {o: [{k, v}], id}, {ref: id} and so on.

const arrayKinds = {
	i8: Int8Array, ui8: Uint8Array, ui8c: Uint8ClampedArray, i16: Int16Array, ui16: Uint16Array, i32: Int32Array,
	ui32: Uint32Array, f32: Float32Array, f64: Float64Array, bi64: BigInt64Array, bui64: BigUint64Array,
};
const constants = new Map([['undefined', undefined], ['null', null], ['NaN', NaN], ['Infinity', Infinity], ['-Infinity', -Infinity], ['-0', -0]]);

const bufferOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0)).buffer;
const base64Of = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
const resultOf = (request) => new Promise((resolve, reject) => {
	request.onsuccess = () => resolve(request.result);
	request.onerror = () => reject(request.error);
});

function untagged(tagged, byId = new Map()) {
	if (tagged === null || typeof tagged !== 'object') return tagged;
	const filled = (container, entries) => {
		byId.set(tagged.id, container);
		for (const [key, item] of entries) if (key !== '__proto__') container[key] = untagged(item, byId);
		return container;
	};
	const readers = {
		ref: (id) => byId.get(id),
		v: (name) => constants.get(name),
		d: (text) => new Date(text),
		bi: BigInt,
		r: ({p, f}) => new RegExp(p, f),
		e: ({n, m, s}) => Object.assign(new Error(m), {name: n, stack: s}),
		ta: ({b, k}) => new arrayKinds[k](bufferOf(b)),
		ab: ({b}) => bufferOf(b),
		a: (items) => filled([], items.entries()),
		o: (members) => filled({}, members.map(({k, v}) => [k, v])),
	};
	const tag = Object.keys(readers).find((name) => name in tagged);
	return tag ? readers[tag](tagged[tag]) : tagged;
}

// lostKinds names the types that field has met and could not write, such as Blob.
const lostKinds = new Set();

// field gives {name: item}, or {nameEncoded: tagged} where JSON would lose something. Playwright reads a null as missing.
function field(name, whole) {
	const ids = new Map();
	let plain = whole !== null;
	const special = (tagged) => (plain = false, tagged);
	const tag = (item) => {
		if (item === null) return {v: 'null'};
		for (const [v, constant] of constants) if (Object.is(item, constant)) return special({v});
		if (typeof item === 'bigint') return special({bi: String(item)});
		if (typeof item !== 'object') return item;
		if (item instanceof Date) return special({d: item.toJSON()});
		if (item instanceof RegExp) return special({r: {p: item.source, f: item.flags}});
		if (item instanceof ArrayBuffer) return special({ab: {b: base64Of(new Uint8Array(item))}});
		const k = Object.keys(arrayKinds).find((kind) => item instanceof arrayKinds[kind]);
		if (k) return special({ta: {k, b: base64Of(new Uint8Array(item.buffer, item.byteOffset, item.byteLength))}});
		if (ids.has(item)) return special({ref: ids.get(item)});
		const kind = Object.prototype.toString.call(item).slice('[object '.length, -1);
		if (kind !== 'Object' && kind !== 'Array') lostKinds.add(kind);
		const id = ids.size + 1;
		ids.set(item, id);
		return Array.isArray(item) ? {a: Array.from(item, tag), id} : {o: Object.entries(item).map(([k, v]) => ({k, v: tag(v)})), id};
	};
	const tagged = tag(whole);
	return plain ? {[name]: whole} : {[name + 'Encoded']: tagged};
}

const pathOf = ({keyPath}) => Array.isArray(keyPath) ? {keyPathArray: keyPath} : {keyPath: keyPath ?? undefined};

async function loadDatabase({name, version, stores = []}) {
	const opening = indexedDB.open(name, version);
	opening.onupgradeneeded = () => {
		for (const saved of stores) {
			const store = opening.result.createObjectStore(saved.name, {keyPath: saved.keyPathArray ?? saved.keyPath, autoIncrement: saved.autoIncrement});
			for (const index of saved.indexes ?? []) store.createIndex(index.name, index.keyPathArray ?? index.keyPath, index);
			for (const record of saved.records ?? []) {
				store.put(record.value ?? untagged(record.valueEncoded), record.key ?? untagged(record.keyEncoded));
			}
		}
	};
	(await resultOf(opening)).close();
}

async function saveDatabase({name}) {
	const opening = indexedDB.open(name);
	// It has just been deleted, and must not be made again.
	opening.onupgradeneeded = () => opening.transaction.abort();
	const database = await resultOf(opening);
	try {
		const stores = await Promise.all([...database.objectStoreNames].map(async (storeName) => {
			const store = database.transaction(storeName).objectStore(storeName);
			const indexes = [...store.indexNames].map((indexName) => store.index(indexName))
				.map((index) => ({name: index.name, ...pathOf(index), multiEntry: index.multiEntry, unique: index.unique}));
			const [keys, values] = await Promise.all([resultOf(store.getAllKeys()), resultOf(store.getAll())]);
			const records = values.map((item, n) => ({...store.keyPath === null && field('key', keys[n]), ...field('value', item)}));
			return {name: storeName, ...pathOf(store), autoIncrement: store.autoIncrement, indexes, records};
		}));
		return {name, version: database.version, stores};
	} finally {
		database.close();
	}
}

const saveDatabases = async () => Promise.all((await indexedDB.databases()).map(saveDatabase));

async function loadState(saved) {
	for (const {name, value} of saved.localStorage ?? []) Storage.prototype.setItem.call(localStorage, name, value);
	await Promise.all((saved.indexedDB ?? []).map(loadDatabase));
	return true;
}

async function saveState() {
	if (origin === 'null') return '{}';
	const items = [];
	for (let n = 0, name; (name = Storage.prototype.key.call(localStorage, n)) !== null; n++) {
		items.push({name, value: Storage.prototype.getItem.call(localStorage, name)});
	}
	return JSON.stringify({origin, localStorage: items, indexedDB: await saveDatabases()});
}
