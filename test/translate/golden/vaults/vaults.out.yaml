a vault of our class:
  status:
    KongVault//settings: no objection
  kong expressions:
    vaults env: {prefix: settings, description: From the environment, config: {prefix: SHOP_}}
the older keeps a prefix, and a malformed one is refused:
  status:
    KongVault//odd:
      - Programmed=False Invalid | It cannot be used - spec.prefix - must be two or more lower-case letters, digits and inner "-"
    KongVault//rival:
      - Programmed=False Conflicted | spec.prefix - an older KongVault has the same prefix
  warnings:
    KongVault//rival:
      - conflict KongVault//rival spec.prefix | an older KongVault has the same prefix
  holds:
    KongVault//odd: closed for invalid KongVault//odd spec.prefix
deleting the older promotes the newer:
  status:
    KongVault//rival: no objection
    KongVault//settings: gone
  warnings:
    KongVault//rival: gone
  kong expressions:
    vaults env: {prefix: settings, config: {}}
