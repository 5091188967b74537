# A tag such as v0.1.0 publishes the image and the chart to this repository's packages.
name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read
  packages: write

jobs:
  release:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24

      - name: Check that the tag, the package and the chart agree
        run: |
          version="${GITHUB_REF_NAME#v}"
          test "$(node -p 'require("./package.json").version')" = "$version"
          test "$(yq .appVersion deploy/chart/Chart.yaml)" = "$version"
          echo "VERSION=$version" >> "$GITHUB_ENV"
          echo "IMAGE=ghcr.io/${GITHUB_REPOSITORY,,}" >> "$GITHUB_ENV"

      - run: npm ci
      - run: npm test

      - name: Run the demo in the image, as confined as the chart has it
        run: |
          docker build --tag candidate .
          docker run --rm --read-only --cap-drop ALL --network none candidate demo --once

      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - uses: docker/build-push-action@v6
        with:
          context: .
          platforms: linux/amd64,linux/arm64
          push: true
          sbom: true
          tags: ${{ env.IMAGE }}:${{ env.VERSION }}
          labels: |
            org.opencontainers.image.source=${{ github.server_url }}/${{ github.repository }}
            org.opencontainers.image.revision=${{ github.sha }}
            org.opencontainers.image.version=${{ env.VERSION }}

      - name: Publish the chart, pointed at that image
        run: |
          yq --inplace '.controller.image.repository = strenv(IMAGE)' deploy/chart/values.yaml
          helm package deploy/chart --version "$VERSION"
          helm push "lockstep-$VERSION.tgz" "oci://$IMAGE/charts"
