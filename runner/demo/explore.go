package demo

var explore = Story{
	Name:    "explore",
	Summary: "Crosscheck calls a store's tools in sequences of its own, and finds the one that lies",
	Target:  "practice:store?fault=discount",
	view:    "runs",
	play:    playExplore,
}

func playExplore(p *Player) {
	p.say("One of this store's tools reports work that it never did. Nobody has written a test. Can Crosscheck find it?")
	p.tell("Crosscheck tries the tools in sequences of its own, and compares each reply with the cart. No order can leave.")
	result := p.finish(p.use("explore_site", `{"seconds":30}`))
	findings := result.Get("findings").Items()
	if len(findings) == 0 {
		p.tell("It found nothing in the time that it had. It can explore for longer (e).")
		return
	}
	p.say("Found, in %d calls: %s.", findings[0].Get("sequence").Len(), findings[0].Get("message").Str())
	p.tell("It also wrote a test, which fails until %s is fixed. Try it on your own site: crosscheck explore URL",
		findings[0].Get("tool").Str())
}
