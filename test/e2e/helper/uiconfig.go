package main

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"
)

// knownSettings is those of each vendor's reference that a test gives. Both UIs refuse to start with an unknown one.
var knownSettings = map[string]*regexp.Regexp{
	"kibana": regexp.MustCompile(`^(` + serverSettings + `|server\.publicBaseUrl|elasticsearch\.` + engineSettings +
		`|xpack\.(encryptedSavedObjects|reporting|security)\.encryptionKey|xpack\.security\.secureCookies` +
		`|xpack\.security\.authc\.providers\.(basic|oidc|saml)\.\w+\.(order|realm))$`),
	"opensearch-dashboards": regexp.MustCompile(`^(` + serverSettings + `|server\.xsrf\.allowlist|opensearch\.` +
		engineSettings + `|opensearch\.requestHeadersAllowlist|opensearch_security\.(enabled|readonly_mode\.roles` +
		`|multitenancy\.(enabled|tenants\.preferred)|cookie\.(password|secure)|auth\.(type|multiple_auth_enabled)` +
		`|openid\.(connect_url|client_id|client_secret|scope|base_redirect_url|root_ca)))$`),
}

const (
	serverSettings = `server\.(host|name|basePath|rewriteBasePath|ssl\.(enabled|certificate|key))`
	engineSettings = `(hosts|username|password|ssl\.(certificateAuthorities|verificationMode))`
)

// uiConfig has each setting as text, and of a list its first item.
type uiConfig map[string]string

func readUIConfig(product string) (uiConfig, error) {
	home := "/usr/share/" + product
	text, err := os.ReadFile(home + "/config/" + strings.ReplaceAll(product, "-", "_") + ".yml")
	var written map[string]any
	err = errors.Join(err, yaml.Unmarshal(text, &written), os.WriteFile(home+"/data/uuid", nil, 0o600))
	config := uiConfig{}
	for key, value := range written {
		if items, isList := value.([]any); isList {
			value = items[0]
		}
		config[key] = os.Expand(fmt.Sprint(value), func(name string) string {
			if os.Getenv(name) == "" {
				err = errors.Join(err, fmt.Errorf("unknown environment variable referenced in config: %s", name))
			}
			return os.Getenv(name)
		})
		isKey := strings.HasSuffix(key, "encryptionKey") || strings.HasSuffix(key, "cookie.password")
		if !knownSettings[product].MatchString(key) || isKey && len(config[key]) < 32 {
			err = errors.Join(err, fmt.Errorf("FATAL the setting %s is unknown or too short", key))
		}
	}
	return config, err
}
