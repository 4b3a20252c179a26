// quad.vert and the *.frag files, for Direct3D 11. Those say what the constants mean.
// It keeps to what Wine's compiler also takes: no helper functions, loops or ?: operator.
cbuffer draw : register(b0) {
    float4 transform; // scale in xy, offset in zw
    float4 constants;
};

Texture2D first : register(t0);
Texture2D second : register(t1);
SamplerState first_sampler : register(s0);
SamplerState second_sampler : register(s1);

struct corner {
    float4 position : SV_Position;
    float2 uv : TEXCOORD0;
    float4 color : COLOR0;
};

corner quad(float2 position : POSITION, float2 uv : TEXCOORD0, float4 color : COLOR0) {
    corner result;
    result.position = float4(position * transform.xy + transform.zw, 0.0, 1.0);
    result.uv = uv;
    result.color = color;
    return result;
}

float4 image(corner at) : SV_Target {
    return first.Sample(first_sampler, at.uv) * at.color;
}

float4 bright(corner at) : SV_Target {
    float2 across = float2(constants.x, -constants.y);
    float3 sum = first.Sample(first_sampler, at.uv - constants.xy).rgb +
                 first.Sample(first_sampler, at.uv + constants.xy).rgb +
                 first.Sample(first_sampler, at.uv - across).rgb +
                 first.Sample(first_sampler, at.uv + across).rgb;
    return float4(max(sum * 0.25 - constants.z, 0.0) * constants.w, 1.0);
}

float4 blur(corner at) : SV_Target {
    float2 inner = constants.xy * 1.3846;
    float2 outer = constants.xy * 3.2308;
    float3 near_sum = first.Sample(first_sampler, at.uv - inner).rgb +
                      first.Sample(first_sampler, at.uv + inner).rgb;
    float3 far_sum = first.Sample(first_sampler, at.uv - outer).rgb +
                     first.Sample(first_sampler, at.uv + outer).rgb;
    float3 centre = first.Sample(first_sampler, at.uv).rgb;
    return float4(centre * 0.2270 + near_sum * 0.3162 + far_sum * 0.0703, 1.0);
}

float4 composite(corner at) : SV_Target {
    float3 lit = first.Sample(first_sampler, at.uv).rgb +
                 second.Sample(second_sampler, at.uv).rgb * constants.x;
    float2 from_centre = at.uv - 0.5;
    return float4(lit * (1.0 - dot(from_centre, from_centre) * constants.y), 1.0);
}
