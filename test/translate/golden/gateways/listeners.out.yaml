unsupported protocols, values and kinds:
  status:
    Gateway/default/edge:
      - Accepted=True ListenersNotValid | Listeners that do not work - sctp, pass, marker
      - ResolvedRefs=False ListenersNotResolved | Listeners with unresolved references - pass, kinds
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    Gateway/default/edge listener sctp:
      - ResolvedRefs, no kinds, 0 attached
      - Accepted=False UnsupportedProtocol | The protocol SCTP is not supported - use one of HTTP, HTTPS, TLS, TCP, UDP
      - Programmed=False Invalid | The protocol SCTP is not supported - use one of HTTP, HTTPS, TLS, TCP, UDP
    Gateway/default/edge listener pass:
      - HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False UnsupportedValue | The protocol HTTPS must have the TLS mode Terminate, not "Passthrough"
      - ResolvedRefs=False InvalidCertificateRef | A listener that terminates TLS needs a certificate in tls.certificateRefs
      - Programmed=False Invalid | The protocol HTTPS must have the TLS mode Terminate, not "Passthrough"
    Gateway/default/edge listener kinds:
      - Accepted, HTTPRoute, 0 attached
      - ResolvedRefs=False InvalidRouteKinds | Not supported on HTTP - TCPRoute
    Gateway/default/edge listener marker:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False UnsupportedValue | lockstep.invalid is reserved for Lockstep's own checks
      - Programmed=False Invalid | lockstep.invalid is reserved for Lockstep's own checks
no usable listener:
  status:
    Gateway/default/edge:
      - ResolvedRefs
      - Accepted=False ListenersNotValid | Listeners that do not work - quic
      - Programmed=False Invalid | No listener works
    Gateway/default/edge listener quic:
      - ResolvedRefs, no kinds, 0 attached
      - Accepted=False UnsupportedProtocol | The protocol QUIC is not supported - use one of HTTP, HTTPS, TLS, TCP, UDP
      - Programmed=False Invalid | The protocol QUIC is not supported - use one of HTTP, HTTPS, TLS, TCP, UDP
    Gateway/default/edge listener http: gone
    Gateway/default/edge listener sctp: gone
    Gateway/default/edge listener pass: gone
    Gateway/default/edge listener kinds: gone
    Gateway/default/edge listener marker: gone
inside a Gateway all clashing listeners lose:
  status:
    Gateway/default/edge:
      - ResolvedRefs
      - Accepted=True ListenersNotValid | Listeners that do not work - a, a-again, plain, secure
    Gateway/default/edge listener a:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False HostnameConflict | Listener a-again has the same port and hostname
      - Programmed=False Invalid | Listener a-again has the same port and hostname
      - Conflicted=True HostnameConflict | Listener a-again has the same port and hostname
    Gateway/default/edge listener a-again:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False HostnameConflict | Listener a has the same port and hostname
      - Programmed=False Invalid | Listener a has the same port and hostname
      - Conflicted=True HostnameConflict | Listener a has the same port and hostname
    Gateway/default/edge listener b: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
    Gateway/default/edge listener plain:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False ProtocolConflict | Listener secure uses port 8443 for another protocol
      - Programmed=False Invalid | Listener secure uses port 8443 for another protocol
      - Conflicted=True ProtocolConflict | Listener secure uses port 8443 for another protocol
    Gateway/default/edge listener secure:
      - ResolvedRefs, HTTPRoute+GRPCRoute, 0 attached
      - Accepted=False ProtocolConflict | Listener plain uses port 8443 for another protocol
      - Programmed=False Invalid | Listener plain uses port 8443 for another protocol
      - Conflicted=True ProtocolConflict | Listener plain uses port 8443 for another protocol
    Gateway/default/edge listener quic: gone
