each is named with its field:
  status:
    Gateway/default/edge listener http: Accepted, ResolvedRefs, HTTPRoute+GRPCRoute, 2 attached
    HTTPRoute/default/backend-filter on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].backendRefs[0].filters[0].requestHeaderModifier - is required for RequestHeaderModifier
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].backendRefs[0].filters[0].requestHeaderModifier - is required for RequestHeaderModifier
    HTTPRoute/default/backreference on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].matches[0].headers[0] - Kong's regular expressions have no look-around and no backreferences
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].matches[0].headers[0] - Kong's regular expressions have no look-around and no backreferences
    HTTPRoute/default/escaped-is-fine on edge: Accepted, ResolvedRefs
    HTTPRoute/default/header on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].filters[0].requestHeaderModifier.h - cannot hold a control character
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].filters[0].requestHeaderModifier.h - cannot hold a control character
    HTTPRoute/default/method on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].matches[0].method - "get" is not supported - use GET, HEAD, POST, PUT, DELETE, CONNECT, OPTIONS, TRACE, PATCH
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].matches[0].method - "get" is not supported - use GET, HEAD, POST, PUT, DELETE, CONNECT, OPTIONS, TRACE, PATCH
    HTTPRoute/default/path on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].matches[0].path - must start with "/", be percent-encoded, and hold no "//", "%2F" or dot segment
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].matches[0].path - must start with "/", be percent-encoded, and hold no "//", "%2F" or dot segment
    HTTPRoute/default/prefix on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].filters[0].requestRedirect.path - ReplacePrefixMatch needs a match of the type PathPrefix
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].filters[0].requestRedirect.path - ReplacePrefixMatch needs a match of the type PathPrefix
    HTTPRoute/default/repeated on edge:
      - ResolvedRefs
      - Accepted=False IncompatibleFilters | spec.rules[0].filters - URLRewrite cannot be repeated
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].filters - URLRewrite cannot be repeated
    HTTPRoute/default/status on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].filters[0].requestRedirect.statusCode - 200 is not supported - use 301, 302, 303, 307, 308
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].filters[0].requestRedirect.statusCode - 200 is not supported - use 301, 302, 303, 307, 308
    HTTPRoute/default/tag on edge:
      - Accepted, ResolvedRefs
      - Programmed=False Invalid | Its valid matches answer 500 - metadata.annotations[konghq.com/tags] - a tag cannot hold "/" or a control character
    HTTPRoute/default/timeouts on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].timeouts.backendRequest - cannot be longer than timeouts.request
      - Programmed=False Invalid | Valid matches of the rules at fault answer 500 - spec.rules[0].timeouts.backendRequest - cannot be longer than timeouts.request
    HTTPRoute/default/unreadable on edge:
      - ResolvedRefs
      - Accepted=False UnsupportedValue | spec.rules[0].backendRefs[0].port - expected number, received string
      - Programmed=False Invalid | Its valid matches answer 500 - spec.rules[0].backendRefs[0].port - expected number, received string
