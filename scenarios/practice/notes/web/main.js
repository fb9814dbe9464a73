// Shows the posts, then offers agents the same actions as the page's buttons.
const $ = (selector, within = document) => within.querySelector(selector);

// A refusal is a reply too: {success: false, error}.
const ask = async (path, options) => (await fetch(path, options)).json();
const searchPosts = ({ query = '', pillar = '' } = {}) => ask(`/api/posts?${new URLSearchParams({ query, pillar })}`);
const getReadingList = () => ask('/api/reading-list');

const { posts } = await searchPosts();

async function addToReadingList({ slug }) {
  const reply = await ask('/api/reading-list', { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify({ slug }) });
  await show();
  return reply;
}

function card(post, isSaved) {
  const article = $('#post').content.firstElementChild.cloneNode(true);
  $('small', article).textContent = post.pillar;
  $('h2', article).textContent = post.title;
  $('p', article).textContent = post.summary;
  Object.assign($('button', article), { textContent: isSaved ? 'Saved' : 'Save', disabled: isSaved, onclick: () => addToReadingList(post) });
  return article;
}

async function show() {
  const list = await getReadingList();
  $('#reading-count').textContent = list.count;
  $('#posts').replaceChildren(...posts.map((post) => card(post, list.posts.some(({ slug }) => slug === post.slug))));
}

await show();

const object = (properties = {}, required = []) => ({ type: 'object', properties, required, additionalProperties: false });

const tools = [
  {
    name: 'search_posts',
    description: 'Find posts by pillar, by words in their title or summary, or both. With neither, it lists them all.',
    inputSchema: object({
      query: { type: 'string', description: 'Words to look for, such as "focus".' },
      pillar: { type: 'string', enum: [...new Set(posts.map((post) => post.pillar))], description: 'The topic to keep to.' },
    }),
    annotations: { readOnlyHint: true },
    execute: (filter) => searchPosts(filter),
  },
  {
    name: 'add_to_reading_list',
    description: 'Save a post to the reading list. Saving it again changes nothing.',
    inputSchema: object({ slug: { type: 'string', description: 'The slug that search_posts gives for the post.' } }, ['slug']),
    execute: addToReadingList,
  },
  {
    name: 'get_reading_list',
    description: 'List the posts that are saved to the reading list.',
    inputSchema: object(),
    annotations: { readOnlyHint: true },
    execute: getReadingList,
  },
];

for (const tool of tools) document.modelContext?.registerTool(tool);
