// The official Gateway API suite, as it is published. `npm run test:conformance` gives it a cluster and its flags.
package conformance

import (
	"encoding/json"
	"testing"

	"sigs.k8s.io/gateway-api/conformance"
	"sigs.k8s.io/gateway-api/conformance/tests"
	"sigs.k8s.io/gateway-api/conformance/utils/suite"
)

var profiles = []suite.ConformanceProfile{
	suite.GatewayHTTPConformanceProfile,
	suite.GatewayGRPCConformanceProfile,
	suite.GatewayTLSConformanceProfile,
	suite.GatewayTCPConformanceProfile,
	suite.GatewayUDPConformanceProfile,
}

// Logs each test's features and profiles, so that the results can be counted from the output alone.
func TestCatalog(t *testing.T) {
	for _, test := range tests.ConformanceTests {
		groups := []string{}
		for _, profile := range profiles {
			if profile.CoreFeatures.HasAll(test.Features...) {
				groups = append(groups, string(profile.Name)+" core")
			} else if profile.CoreFeatures.Union(profile.ExtendedFeatures).HasAll(test.Features...) {
				groups = append(groups, string(profile.Name)+" extended")
			}
		}
		entry, err := json.Marshal(map[string]any{"name": test.ShortName, "features": test.Features, "groups": groups})
		if err != nil {
			t.Fatal(err)
		}
		t.Log(string(entry))
	}
}

func TestConformance(t *testing.T) {
	conformance.RunConformance(t)
}
