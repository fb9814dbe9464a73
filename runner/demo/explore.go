package demo

var explore = Story{
	Name:    "explore",
	Summary: "Crosscheck calls a store's tools in sequences of its own, and finds the one that lies",
	Target:  "practice:store?fault=discount",
	view:    "runs",
	play:    playExplore,
}

func playExplore(p *Player) {
	p.say("One of this store's tools lies. An agent asks Crosscheck to find out which.")
	p.say("Crosscheck calls the tools in fresh contexts, and holds each reply against the cart. Checkout stays in a sealed fork.")
	result := p.finish(p.use("explore_site", `{"seconds":30}`))
	findings := result.Get("findings").Items()
	if len(findings) == 0 {
		p.say("It found nothing in that time. Press e to explore for longer, or q to quit.")
		return
	}
	p.say("In %d calls: %s.", findings[0].Get("sequence").Len(), findings[0].Get("message").Str())
	p.say("It wrote a scenario that fails until %s is mended: the failed run here. On your site: crosscheck explore URL", findings[0].Get("tool").Str())
}
