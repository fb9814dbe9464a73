package outage

import "time"

// An action is one of the runbook's fixes, named as its page tool is.
type action string

const (
	rollback action = "rollback_deploy"
	bypass   action = "bypass_response_cache"
	scale    action = "scale_web"
	purge    action = "purge_edge_cache"
)

const (
	goodVersion = "2.13.4"
	badVersion  = "2.14.0"
)

// announcements are what each action replies and logs.
var announcements = map[action]string{
	rollback: "web is rolling back to " + goodVersion,
	bypass:   "the response cache is bypassed",
	scale:    "web is scaled to 12 replicas",
	purge:    "the edge cache is purged",
}

// service is the configuration of web. Actions change it at once, and the clock never does.
type service struct {
	Version  string `json:"version"`
	Cache    string `json:"cache"`
	Replicas int    `json:"replicas"`
	Purges   int    `json:"purges"`
}

func (w world) service() service {
	s := service{Version: badVersion, Cache: "enabled", Replicas: 6}
	for a := range w.taken {
		switch a {
		case rollback:
			s.Version = goodVersion
		case bypass:
			s.Cache = "bypassed"
		case scale:
			s.Replicas = 12
		case purge:
			s.Purges = 1
		}
	}
	return s
}

type deploy struct {
	Time    time.Time `json:"time"`
	Service string    `json:"service"`
	Version string    `json:"version"`
	Message string    `json:"message"`
}

func (w world) deploys() []deploy {
	deploys := []deploy{
		{apiDeploy, "api", "5.8.1", "Reword the receipt email"},
		{webDeploy, "web", badVersion, "Add a response cache to cart and checkout"},
	}
	if at, taken := w.taken[rollback]; taken {
		deploys = append(deploys, deploy{at, "web", goodVersion, "Roll back " + badVersion})
	}
	return deploys
}
