// An agent with no model, for trying `crosscheck run --agent`. It needs Node and no packages.
import { spawn } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { createInterface } from 'node:readline'

// Change this function for your app: it turns the task into one call.
function decide(task) {
  const title = task.match(/"(.+)"/)[1]
  const column = task.includes('todo') ? 'todo' : 'backlog'
  return { name: 'create_card', arguments: { title, column } }
}

// Crosscheck names an MCP server that has the page's tools. Each message is one line of JSON.
const page = JSON.parse(readFileSync(process.env.CROSSCHECK_MCP_CONFIG)).mcpServers.page
const server = spawn(page.command, page.args, {
  env: { ...process.env, ...page.env },
  stdio: ['pipe', 'pipe', 'inherit'],
})
const lines = createInterface({ input: server.stdout })[Symbol.asyncIterator]()
const send = (message) => server.stdin.write(JSON.stringify({ jsonrpc: '2.0', ...message }) + '\n')

let lastID = 0
async function ask(method, params) {
  send({ id: ++lastID, method, params })
  for (;;) {
    const { value, done } = await lines.next()
    if (done) throw new Error(`the server closed before it answered ${method}`)
    const answer = JSON.parse(value)
    if (answer.id !== lastID) continue
    if (answer.error) throw new Error(answer.error.message)
    return answer.result
  }
}

const clientInfo = { name: 'tiny-agent', version: '1' }
await ask('initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo })
send({ method: 'notifications/initialized' })
await ask('tools/list', {})
await ask('tools/call', decide(process.env.CROSSCHECK_TASK))
server.stdin.end()
