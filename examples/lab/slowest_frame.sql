-- frame.slowest: the longest slice called "frame N".
SELECT 'frame.slowest' AS name, 'main' AS subject, max(dur) AS value, 'ns' AS unit
FROM slice
WHERE name GLOB 'frame *';
