every type of credential:
  status:
    KongConsumer/default/alice: no objection
  kong expressions:
    consumers alice: {username: alice}
    keyauth_credentials key on alice: {key: k, ttl: 60}
    basicauth_credentials basic on alice: {username: u, password: p}
    hmacauth_credentials hmac on alice: {username: u, secret: s}
    jwt_secrets jwt on alice: {key: issuer, secret: s, algorithm: HS256}
    oauth2_credentials oauth on alice: {name: app, client_id: i, client_secret: s, redirect_uris: [http://127.0.0.1/a, http://127.0.0.1/b], client_type: public}
    acls group on alice: {group: staff}
sparse consumers:
  status:
    KongConsumer/default/nameless:
      - Programmed=False Invalid | It is left out, with its credentials - username - a username or custom_id is required
    KongConsumer/default/numbered: no objection
  warnings:
    KongConsumer/default/numbered:
      - invalid KongConsumer/default/numbered consumerGroups | consumer groups are not supported, and have no effect
  holds:
    KongConsumer/default/nameless: closed for invalid KongConsumer/default/nameless username
  kong expressions:
    consumers 42: {custom_id: '42'}
    acls group on 42: {group: staff}
a broken credential is not kept, and the others stay:
  status:
    KongConsumer/default/alice:
      - Programmed=False Invalid | A credential is left out - Secret default/key - data - needs a value for key; Secret default/basic - metadata.labels[konghq.com/credential] - must be one of key-auth, basic-auth, hmac-auth, jwt, oauth2, acl; credentials - Secret "hmac" does not exist
  warnings:
    KongConsumer/default/alice:
      - invalid Secret/default/key data | needs a value for key
      - invalid Secret/default/basic metadata.labels[konghq.com/credential] | must be one of key-auth, basic-auth, hmac-auth, jwt, oauth2, acl
      - invalid KongConsumer/default/alice credentials | Secret "hmac" does not exist
  holds:
    Secret/default/basic: closed for invalid Secret/default/basic metadata.labels[konghq.com/credential]
    Secret/default/key: closed for invalid Secret/default/key data
  kong expressions:
    keyauth_credentials key on alice: gone
    basicauth_credentials basic on alice: gone
    hmacauth_credentials hmac on alice: gone
