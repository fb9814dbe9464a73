package demo

import "crosscheck/witness"

var store = Story{
	Name:    "store",
	Summary: "a tool reports a discount that it never stored, and checkout waits for you",
	Target:  "practice:store?fault=discount",
	play:    playStore,
}

func playStore(p *Player) {
	p.say("An AI agent is about to shop in a real browser. Crosscheck takes no tool at its word: it reads the cart for itself.")
	p.call("search_catalog", `{"query":"mug"}`)
	p.call("update_cart", `{"product_id":"mug-ceramic-001","quantity":1,"request_id":"req-00000001"}`)
	p.say("The agent finds a mug and adds it. What the tool said matches what Crosscheck saw.")
	p.say("Next it asks for 20%% off, with the code SAVE20. Keep an eye on the total.")
	discount := p.call("apply_discount", `{"code":"SAVE20"}`)
	for _, finding := range discount.Get("findings").Items() {
		if said := finding.Get("said"); !said.IsZero() {
			p.say("Caught: the tool said $%s, but the cart still says $%s. The discount was never stored.",
				said, finding.Get("seen"))
			p.say("Crosscheck tells the agent so. This agent heads for the checkout anyway.")
			break
		}
	}
	p.tell("Checkout spends money, so it waits. Nothing is sent until a person reads the request and types a code.")
	checkout := p.call("proceed_to_checkout", `{}`)
	if status(checkout) == witness.StatusOK {
		p.tell("One approval, one order, charged $%s. The person who approved it saw the real total first.",
			checkout.Get("reply").Get("total"))
	} else {
		p.tell("Checkout ended as %s. An agent cannot order without a person's approval.", status(checkout))
	}
}
