a consumer serves:
  status:
    KongConsumer/default/alice: no objection
    KongConsumer/default/owner: no objection
  kong expressions:
    consumers alice: {username: alice}
    consumers taken: {username: taken}
    keyauth_credentials one on alice: {key: one}
    keyauth_credentials two on alice: {key: two}
a broken edit keeps it, with only the credentials still listed:
  status:
    KongConsumer/default/alice:
      - Programmed=False Retained | An earlier version is served instead - username - another KongConsumer has the same one
  holds:
    KongConsumer/default/alice: retained for conflict KongConsumer/default/alice username
  kong expressions:
    keyauth_credentials one on alice: gone
its earlier name goes to whoever asks for it now:
  status:
    KongConsumer/default/alice:
      - Programmed=False Invalid | It is left out, with its credentials - username - another KongConsumer has the same one
    KongConsumer/default/newcomer: no objection
  holds:
    KongConsumer/default/alice: closed for conflict KongConsumer/default/alice username
  kong expressions:
    keyauth_credentials two on alice: gone
