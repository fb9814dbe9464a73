package demo

import "crosscheck/witness"

var store = Story{
	Name:    "store",
	Summary: "a tool reports a discount that it never stored, and checkout waits for you",
	Target:  "practice:store?fault=discount",
	play:    playStore,
}

func playStore(p *Player) {
	p.say("An agent shops in a real browser. Crosscheck reads the cart from the server for itself.")
	p.call("search_catalog", `{"query":"mug"}`)
	p.say("The agent adds a mug.")
	p.call("update_cart", `{"product_id":"mug-ceramic-001","quantity":1,"request_id":"req-00000001"}`)
	p.say("Now it applies the code SAVE20.")
	discount := p.call("apply_discount", `{"code":"SAVE20"}`)
	for _, finding := range discount.Get("findings").Items() {
		if said := finding.Get("said"); !said.IsZero() {
			p.say("The tool said $%s. The cart says $%s. The agent is told so too.", said, finding.Get("seen"))
			p.say("The tool said $%s. The cart says $%s. The agent checks out anyway.", said, finding.Get("seen"))
			break
		}
	}
	p.say("Checkout is consequential: nothing is sent until you press a and type the code.")
	checkout := p.call("proceed_to_checkout", `{}`)
	if status(checkout) == witness.StatusOK {
		p.say("One approval, one order, charged $%s. Enter shows a call, c makes one, q quits.", checkout.Get("reply").Get("total"))
	} else {
		p.say("Checkout ended %s. Enter shows a call, c makes one, q quits.", status(checkout))
	}
}
