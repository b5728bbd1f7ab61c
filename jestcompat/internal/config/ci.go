package config

import (
	"os"
	"slices"
	"strings"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// commonCIVariables are the environment variables by which both runners detect a CI service.
const commonCIVariables = `AC_APPCIRCLE APPCENTER_BUILD_ID APPVEYOR BITBUCKET_COMMIT BITRISE_IO BUDDY_WORKSPACE_ID BUILDKITE CF_BUILD_ID CF_PAGES
	CIRCLECI CIRRUS_CI CODEBUILD_BUILD_ARN DRONE DSARI GITHUB_ACTIONS GITLAB_CI GO_PIPELINE_LABEL HUDSON_URL LAYERCI MAGNUM NETLIFY NEVERCODE
	NOW_BUILDER RENDER SAILCI SCREWDRIVER SEMAPHORE STRIDER TEAMCITY_VERSION TRAVIS WORKERS_CI bamboo_planKey `

// ciVariables are the variables besides CI that each runner checks: Jest through the package ci-info, Vitest through std-env.
var ciVariables = map[dialect.Runner]string{
	dialect.Jest: commonCIVariables + `AGOLA_GIT_REF ALPIC_HOST BUILDER_OUTPUT BUILD_ID BUILD_NUMBER CAPAWESOME_CLOUD CI_APP_ID CI_BUILD_ID
		CI_BUILD_NUMBER CI_NAME CI_XCODE_PROJECT CM_BUILD_ID CONTINUOUS_INTEGRATION ContinuaCI.Version EARTHLY_CI EAS_BUILD FLOWCI_JOB_BUILD_NUM
		GERRIT_PROJECT GITEA_ACTIONS HARNESS_BUILD_ID NX_CLOUD_CI PLATFORM_APPLICATION PROW_JOB_ID RELEASE_BUILD_ID RUN_ID RWX TF_BUILD VELA
		VERCEL XCS`,
	dialect.Vitest: commonCIVariables + `AWS_APP_ID CI_MERGE_REQUEST_ID CLEAVR CLOUD_RUN_JOB CODESPHERE_APP_ID DENO_DEPLOY DENO_DEPLOYMENT_ID
		DRONE_BUILD_EVENT EO_PAGES_CI FIREBASE_APP_HOSTING INPUT_AZURE_STATIC_WEB_APPS_API_TOKEN JENKINS_URL K_SERVICE RAILWAY_PROJECT_ID
		RAILWAY_SERVICE_ID SHIPPABLE STACKBLITZ STORMKIT SYSTEM_TEAMFOUNDATIONCOLLECTIONURI TDDIUM ZEABUR`,
}

// isCI reports whether the runner of d would detect continuous integration in this process's environment.
func isCI(d dialect.Dialect) bool {
	isSet := func(name string) bool { return os.Getenv(name) != "" }
	isDisabled := os.Getenv("CI") == "false" && d.Has(dialect.FalseDisablesCI)
	// In Jest, CI=false also overrides the variables of a CI service.
	if isDisabled && d.IsJest() {
		return false
	}
	return isSet("CI") && !isDisabled || slices.ContainsFunc(strings.Fields(ciVariables[d.Runner]), isSet)
}
