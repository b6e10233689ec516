package v1

import (
	"k8s.io/apimachinery/pkg/runtime"
)

// OIDC describes an OpenID Connect provider, and our client there.
type OIDC struct {
	// The provider's issuer, exactly as its tokens have it, such as https://login.example.com/realms/staff.
	// +required
	// +kubebuilder:validation:MaxLength=512
	Issuer string `json:"issuer"`

	// The client's ID. A token has to have it as its audience.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	ClientID string `json:"clientID"`

	// The client's secret. Elasticsearch needs it, and so does OpenSearch Dashboards unless the client is a public
	// one.
	// +optional
	ClientSecret *SecretKey `json:"clientSecret,omitempty"`

	// The claim with the user's name; preferred_username by default.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	UsernameClaim string `json:"usernameClaim,omitempty"`

	// The claim with the user's groups; groups by default.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	GroupsClaim string `json:"groupsClaim,omitempty"`

	// The scopes that a login in a browser asks for; openid, profile and email by default. The scope openid is always
	// added.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=256
	// +kubebuilder:validation:items:Pattern=`^[!#%-~]+$`
	Scopes []string `json:"scopes,omitempty"`

	// The CAs of the provider's certificate, as PEM. By default the image's own are trusted.
	// +optional
	// +kubebuilder:validation:MaxLength=32768
	CABundle string `json:"caBundle,omitempty"`

	// The provider's endpoints, for Elasticsearch, which does not discover them.
	// +optional
	Endpoints *OIDCEndpoints `json:"endpoints,omitempty"`

	// More settings of the realm or the authenticator, as the engine names them. They win over the other fields of
	// oidc.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`
}

// OIDCEndpoints holds URLs from the provider's /.well-known/openid-configuration.
type OIDCEndpoints struct {
	// Its authorization_endpoint.
	// +required
	// +kubebuilder:validation:MaxLength=512
	Authorization string `json:"authorization"`

	// Its token_endpoint.
	// +required
	// +kubebuilder:validation:MaxLength=512
	Token string `json:"token"`

	// Its jwks_uri.
	// +required
	// +kubebuilder:validation:MaxLength=512
	JWKS string `json:"jwks"`
}

// LDAP describes a directory.
//
// +kubebuilder:validation:XValidation:rule="has(self.bindDN) == has(self.bindPassword)",message="bindDN and bindPassword go together; give both, or neither for an anonymous search"
type LDAP struct {
	// The servers, such as ldaps://ldap.example.com:636.
	// +required
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=8
	// +kubebuilder:validation:items:MaxLength=300
	URLs []string `json:"urls"`

	// The CAs of the servers' certificates, as PEM. OpenSearch needs them for TLS, since it does not use the image's
	// own.
	// +optional
	// +kubebuilder:validation:MaxLength=32768
	CABundle string `json:"caBundle,omitempty"`

	// The account that searches for users and groups. By default the search is anonymous.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	BindDN string `json:"bindDN,omitempty"`

	// The password of bindDN.
	// +optional
	BindPassword *SecretKey `json:"bindPassword,omitempty"`

	// Where the users are, such as ou=people,dc=example,dc=com.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=512
	UserBase string `json:"userBase"`

	// The attribute with the name that a user logs in with; uid by default. Active Directory has sAMAccountName.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:Pattern=`^[A-Za-z][-A-Za-z0-9]*$`
	UsernameAttribute string `json:"usernameAttribute,omitempty"`

	// Where the groups are. Without it, a user's groups are those in the attribute memberOf.
	// +optional
	// +kubebuilder:validation:MaxLength=512
	GroupBase string `json:"groupBase,omitempty"`

	// More settings of the realm or of both backends, as the engine names them. They win over the other fields of
	// ldap.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`
}

// Realm is a way to log in that is described in the engine's own terms.
type Realm struct {
	// Its name. The engine knows it as shardwarden_<name>.
	// +required
	// +kubebuilder:validation:MaxLength=32
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9_]*$`
	Name string `json:"name"`

	// The type of the realm or the authenticator, such as saml or jwt.
	// +required
	// +kubebuilder:validation:MaxLength=32
	Type string `json:"type"`

	// Its settings, without the realm's prefix.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Config *runtime.RawExtension `json:"config,omitempty"`

	// Its settings that are secret.
	// +optional
	// +listType=map
	// +listMapKey=setting
	// +kubebuilder:validation:MaxItems=4
	Secrets []RealmSecret `json:"secrets,omitempty"`
}

// RealmSecret is a setting whose value is in a Secret.
type RealmSecret struct {
	// The setting, such as exchange_key.
	// +required
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[a-z][a-z0-9_]*([.][a-z0-9_]+)*$`
	Setting string `json:"setting"`

	SecretKey `json:",inline"`
}

// SecretKey is one value in a Secret.
type SecretKey struct {
	// The Secret, in the cluster's namespace.
	// +required
	SecretName SecretName `json:"secretName"`

	// The Secret's key.
	// +required
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[-._a-zA-Z0-9]+$`
	Key string `json:"key"`
}

// Group gives roles to a group of an identity provider or a directory.
type Group struct {
	// The group, as a token has it. For LDAP it is the group's cn.
	// +required
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name"`

	// Roles of the engine.
	// +required
	// +listType=set
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:items:Pattern=`^[A-Za-z0-9_][-A-Za-z0-9_.@]{0,127}$`
	Roles []string `json:"roles"`
}
