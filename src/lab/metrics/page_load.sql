-- page.fcp and page.lcp: from a navigation in Chrome to its first and its largest contentful
-- paint. Only the first names the URL.
WITH paint AS MATERIALIZED (
  SELECT slice.name GLOB '*First*' AS is_first, dur, upid,
         extract_arg(arg_set_id, 'page_load.navigation_id') AS navigation,
         extract_arg(arg_set_id, 'page_load.url') AS url
  FROM slice CROSS JOIN process_track ON process_track.id = slice.track_id
  WHERE slice.name IN ('PageLoadMetrics.NavigationToFirstContentfulPaint',
                       'PageLoadMetrics.NavigationToLargestContentfulPaint')
)
SELECT 'page.fcp' AS name, url AS subject, dur AS value, 'ns' AS unit
FROM paint WHERE is_first AND dur >= 0
UNION ALL
SELECT 'page.lcp', fcp.url, lcp.dur, 'ns'
FROM paint AS fcp JOIN paint AS lcp USING (navigation, upid)
WHERE fcp.is_first AND NOT lcp.is_first AND lcp.dur >= 0;
