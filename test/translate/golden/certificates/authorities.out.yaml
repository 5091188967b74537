a labelled CA is sent though nothing names it:
  kong expressions:
    ca_certificates root: {cert: (pem)}
a copy shares its id, and another CA cannot:
  warnings:
    Secret/far/rival:
      - conflict Secret/far/rival data.id | an older Secret or ConfigMap has another CA certificate under this id
what Kong would refuse is never sent:
  holds:
    ConfigMap/default/empty: closed for invalid ConfigMap/default/empty data
    Secret/default/garbage: closed for invalid Secret/default/garbage data
    Secret/default/leaf: closed for invalid Secret/default/leaf data
    Secret/default/no-id: closed for invalid Secret/default/no-id data
nor is a CA once it has expired:
  warnings:
    Secret/far/rival: gone
  holds:
    ConfigMap/far/copy: closed for invalid ConfigMap/far/copy data
    Secret/default/root: closed for invalid Secret/default/root data
  kong expressions:
    ca_certificates root: gone
