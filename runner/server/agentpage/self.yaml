name: Crosscheck's own tools keep their word
setup:
  - fill: {"#credential": "${env:CROSSCHECK_TOKEN}"}
  - click: "#connect"
observe:
  # Only this run's entries, so that other work under the same credential is blamed on no tool.
  ledger:
    http: "ledger?containing=${run.id}"
    headers: {Authorization: "Bearer ${env:CROSSCHECK_TOKEN}"}
    # Every call is logged, so a new line there does not make a read into a write.
    ignore: [agent_acted]
given:
  - {path: ledger.submitted, count: 0}
  - {path: ledger.agent_acted, count: 0}
steps:
  - call: submit_evidence
    args: {text: "self-check ${run.id}", source: crosscheck self}
    expect:
      - {path: "ledger.submitted[*].payload.text", equals: ["self-check ${run.id}"]}
      - {path: "ledger.submitted[0].id", same_as: reply.evidence_id}
      - {path: "ledger.submitted[0].digest", same_as: reply.digest}
  - call: get_current_context
    args: {task: "self-check ${run.id}"}
    expect:
      - {path: "ledger.agent_acted[*].payload.tool", equals: [submit_evidence, get_current_context]}
      - {path: "ledger.agent_acted[1].id", same_as: reply.call_id}
  # A refusal must be on record too, and store nothing.
  - call: submit_evidence
    args: {text: "", source: "self-check ${run.id}"}
    status: error
    save: {refusal: reply.call_id}
expect:
  - {path: "ledger.agent_acted[?@.payload.code == 'INVALID_ARGUMENTS'].id", equals: ["${refusal}"]}
  - {path: ledger.submitted, count: 1}
