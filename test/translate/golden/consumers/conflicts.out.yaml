the older keeps a name or key, and the newer learns nothing of it:
  status:
    KongConsumer/blue/alice: no objection
    KongConsumer/red/alice:
      - Programmed=False Invalid | It is left out, with its credentials - username - another KongConsumer has the same one
    KongConsumer/red/bob:
      - Programmed=False Invalid | A credential is left out - credentials - the key in Secret "key" is in use by another credential
    KongConsumer/red/carol:
      - Programmed=False Invalid | It is left out, with its credentials - custom_id - another KongConsumer has the same one
  warnings:
    KongConsumer/red/bob:
      - conflict KongConsumer/red/bob credentials | the key in Secret "key" is in use by another credential
  holds:
    KongConsumer/red/alice: closed for conflict KongConsumer/red/alice username
    KongConsumer/red/carol: closed for conflict KongConsumer/red/carol custom_id
  kong expressions:
    consumers bob: {username: bob}
    consumers alice: {username: alice, custom_id: '1'}
    keyauth_credentials key on alice: {key: same}
deleting the winner promotes the others:
  status:
    KongConsumer/red/alice: no objection
    KongConsumer/red/bob: no objection
    KongConsumer/red/carol: no objection
    KongConsumer/blue/alice: gone
  warnings:
    KongConsumer/red/bob: gone
  holds:
    KongConsumer/red/alice: gone
    KongConsumer/red/carol: gone
  kong expressions:
    consumers carol: {username: carol, custom_id: '1'}
    consumers alice: {username: alice}
    keyauth_credentials key on bob: {key: same}
    keyauth_credentials key on alice: gone
